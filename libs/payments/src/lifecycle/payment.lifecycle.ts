import { after } from '#core';
import type { Operation } from '#operations';
import {
  type Failure,
  type ProviderPayment,
  isConfirmedByServer,
  type Outcome,
  type PaymentParams,
  type ProviderError,
  type ProviderMetadata,
} from '#providers';
import { afterSetback, withSend } from './send-count.js';
import { refusalAfterRead, refusedAgain } from './cancel-refusal.js';
import {
  type Capture,
  type ClosingReason,
  isClosed,
  isFinal,
  type Payment,
  waitsOnShopper,
} from './payment.entity.js';
import { differenceFrom, flagged } from './payment.flags.js';

/** What has just been learned or decided. */
export type News =
  | { step: 'create' | 'confirm' | 'read' | 'cancel'; outcome: Outcome<ProviderPayment> }
  | { step: 'capture'; outcome: Outcome<ProviderPayment>; sent: Capture }
  | { step: 'check_restore'; outcome: ProviderError }
  | { step: 'count_capture' }
  | { step: 'close'; reason: ClosingReason };

const NOT_CHARGED: Failure = {
  code: 'charge_window_expired',
  decline_code: null,
  message: 'The payment could not be completed in time. Nothing was charged.',
};

export function newPayment(
  operation: Operation,
  order: {
    account: string;
    terms: PaymentParams;
    tags: ProviderMetadata;
    tokenExpiresAt: Date | null;
  },
  limits: { chargeWindowMs: number; shopperWaitMs: number },
): Payment {
  const { account, terms, tags, tokenExpiresAt } = order;
  const { createdAt } = operation;
  return {
    id: operation.subjectId,
    version: 0,
    tenantId: operation.tenantId,
    account,
    operationId: operation.id,
    status: 'pending',
    amount: terms.amount,
    currency: terms.currency,
    amountCaptured: 0,
    amountRefunded: 0,
    amountReserved: 0,
    reference: terms.reference ?? null,
    terms,
    tags,
    providerId: null,
    chargeId: null,
    paymentMethod: terms.payment_method ?? null,
    failure: null,
    keyRound: 0,
    closing: null,
    cancelRefusal: null,
    action: null,
    disputeStatus: null,
    flag: null,
    confirmBy: after(createdAt, limits.chargeWindowMs),
    expiresAt: after(createdAt, limits.shopperWaitMs),
    providerDeadline: null,
    tokenExpiresAt,
    failedTries: 0,
    authorizedAt: null,
    succeededAt: null,
    flaggedAt: null,
    createdAt,
  };
}

/** The one function that decides a payment's next state. */
export function nextPayment(payment: Payment, news: News, now: Date): Payment {
  if (news.step === 'close') return close(payment, news.reason);
  if (news.step === 'count_capture') {
    const { action } = payment;
    if (action?.kind !== 'capture') return payment;
    return { ...payment, action: withSend(action) };
  }
  const { step, outcome } = news;
  if (outcome.kind === 'ok') {
    if (step === 'create') return attach(payment, outcome.value, now);
    return isCurrent(outcome) ? adopt(payment, outcome.value, now) : payment;
  }
  if (isFinal(payment) || step === 'read' || step === 'check_restore') return payment;
  if (step === 'cancel')
    return isRefusedCancel(news)
      ? { ...payment, cancelRefusal: refusedAgain(payment.cancelRefusal, now) }
      : payment;
  const isKeySpent = outcome.kind === 'unknown' && outcome.keySpent;
  const next = isKeySpent ? { ...payment, keyRound: payment.keyRound + 1 } : payment;
  if (news.step === 'capture') return afterCaptureSetback(next, news.sent, outcome);
  return outcome.kind === 'refused' ? close(next, 'declined', outcome.failure) : next;
}

/** A replayed answer shows the intent as it once was, which still holds only if that was final. */
export function isCurrent({
  replayed,
  value,
}: {
  replayed: boolean;
  value: ProviderPayment;
}): boolean {
  return !replayed || isFinalIntent(value);
}

export function isFinalIntent({ status }: ProviderPayment): boolean {
  return status === 'succeeded' || status === 'canceled';
}

export function holdsMoney({ status }: { status: ProviderPayment['status'] | null }): boolean {
  return status === 'succeeded' || status === 'processing' || status === 'requires_capture';
}

/** Whether a card has failed in the browser between two readings of a payment. */
export function isNewTry(before: Payment | undefined, payment: Payment): boolean {
  if (!waitsOnShopper(payment) || payment.closing) return false;
  if (payment.failure && payment.failure.code !== before?.failure?.code) return true;
  // A voucher has a charge that is still pending.
  return payment.chargeId !== (before?.chargeId ?? null) && payment.providerDeadline === null;
}

export function isRefusedCancel(news: News): boolean {
  if (news.step !== 'cancel') return false;
  const { outcome } = news;
  return outcome.kind === 'refused' || (outcome.kind === 'unknown' && outcome.wrongState === true);
}

/** Only the attached intent is ever confirmed, and an intent succeeds at most once. */
function attach(payment: Payment, intent: ProviderPayment, now: Date): Payment {
  if (payment.providerId !== null || isFinal(payment)) return payment;
  return adopt({ ...payment, providerId: intent.id, keyRound: 0 }, intent, now);
}

/**
 * With no intent attached nothing can be confirmed, so the payment ends here. With one, a confirm
 * may still be on its way: the payment ends only when Stripe says that the intent is cancelled.
 */
export function close(payment: Payment, reason: ClosingReason, failure?: Failure): Payment {
  const closing = payment.closing ?? reason;
  const cause = failure ?? (closing === 'not_charged' ? NOT_CHARGED : payment.failure);
  const closingPayment = { ...payment, closing, failure: cause };
  return payment.providerId === null ? closed(closingPayment) : closingPayment;
}

function closed(payment: Payment): Payment {
  const hasFailed = payment.closing === 'declined' || payment.closing === 'not_charged';
  return { ...payment, status: hasFailed ? 'failed' : 'canceled', action: null };
}

function adopt(payment: Payment, intent: ProviderPayment, now: Date): Payment {
  if (isFinal(payment)) return noteContradiction(payment, intent, now);
  const difference = differenceFrom(payment, intent);
  const seen = seenAs(difference ? flagged(payment, difference, now) : payment, intent);
  if (intent.status === 'succeeded') {
    // What moved, even if that is not what was asked for.
    const paid = {
      amountCaptured: intent.amountReceived,
      currency: intent.currency,
      succeededAt: now,
    };
    return { ...seen, ...paid, status: 'succeeded', failure: null, closing: null, action: null };
  }
  if (intent.status === 'canceled') {
    return closed({ ...seen, closing: seen.closing ?? (intent.expired ? 'expired' : null) });
  }
  if (intent.status === 'processing') return { ...seen, status: 'processing' };
  if (seen.cancelRefusal && intent.deadline && intent.deadline > now) {
    // A voucher that cannot be cancelled can still be paid, so the payment is open again.
    const cancelRefusal = { ...seen.cancelRefusal, untilMs: intent.deadline.getTime() };
    return {
      ...seen,
      status: intent.status,
      failure: null,
      closing: null,
      action: null,
      cancelRefusal,
    };
  }
  // A cancel may be on its way, so no other progress can be promised to the merchant.
  if (seen.closing) return seen.status === 'processing' ? { ...seen, status: 'pending' } : seen;
  if (difference && !holdsMoney(intent)) return close(seen, 'altered');
  if (intent.status === 'requires_payment_method') return adoptUnpaid(seen, intent.lastFailure);
  const authorizedAt = seen.authorizedAt ?? (intent.status === 'requires_capture' ? now : null);
  return { ...seen, status: intent.status, failure: null, authorizedAt };
}

function seenAs(payment: Payment, intent: ProviderPayment): Payment {
  // Only the first read while it is processing asks for the charge, and so learns the deadline.
  const isStillProcessing = intent.status === 'processing' && payment.status === 'processing';
  return {
    ...payment,
    chargeId: intent.chargeId ?? payment.chargeId,
    paymentMethod: intent.paymentMethod ?? payment.paymentMethod,
    providerDeadline: intent.deadline ?? (isStillProcessing ? payment.providerDeadline : null),
    cancelRefusal: refusalAfterRead(payment.cancelRefusal, intent.status),
  };
}

/** This one Stripe status covers "not tried yet", "declined" and "the shopper may try again". */
function adoptUnpaid(payment: Payment, failure: Failure | null): Payment {
  const shopperCanRetry =
    payment.authorizedAt === null &&
    (waitsOnShopper(payment) || !isConfirmedByServer(payment.terms));
  if (shopperCanRetry) return { ...payment, status: 'requires_payment_method', failure };
  if (payment.status === 'pending' && !failure) return payment;
  return close({ ...payment, status: 'pending' }, 'declined', failure ?? NOT_CHARGED);
}

function afterCaptureSetback(payment: Payment, sent: Capture, error: ProviderError): Payment {
  const { action } = payment;
  if (action?.kind !== 'capture' || action.operationId !== sent.operationId) return payment;
  const counted = afterSetback(action, sent.sends, error);
  // A replayed refusal answers for every send under its key, which in the first round is all of them.
  const isProof = counted.openSends.length === 0 || (error.replayed && payment.keyRound === 0);
  if (error.kind !== 'refused' || !isProof) return { ...payment, action: counted };
  return { ...payment, action: null, failure: error.failure };
}

/** A final state never changes, so Stripe disagreeing with it is put before a person. */
function noteContradiction(payment: Payment, intent: ProviderPayment, now: Date): Payment {
  if (!isClosed(payment) || !holdsMoney(intent)) return payment;
  return flagged(
    payment,
    `Recorded as ${payment.status}, but ${intent.id} is ${intent.status}`,
    now,
  );
}
