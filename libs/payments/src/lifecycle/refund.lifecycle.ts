import { after, CodedError, DAY_MS, HOUR_MS } from '#core';
import type { Operation } from '#operations';
import { type Failure, providerOf, type ProviderRefund, type SendFailure } from '#providers';
import {
  amountHeldByDisputes,
  amountRefundable,
  amountUnrefunded,
  type Payment,
  statusInWords,
} from './payment.entity.js';
import { type Refund, REFUND_STATUSES } from './refund.entity.js';
import {
  afterFailedSend,
  awaitsOnlySend,
  NO_SENDS,
  provesFailure,
  withSend,
} from './send-count.js';

// A key may be good for weeks, which is too long to leave a refund with no outcome and nobody told.
const PATIENCE = { ms: DAY_MS, sends: 3 };

export function newRefund(
  operation: Operation,
  payment: Payment,
  order: Pick<Refund, 'amount' | 'reason' | 'metadata' | 'providerMetadata'>,
): Refund {
  const isOurs = order.providerMetadata !== null;
  return {
    id: operation.subjectId,
    paymentId: payment.id,
    tenantId: payment.tenantId,
    account: payment.account,
    operationId: operation.id,
    origin: isOurs ? 'api' : 'provider',
    status: 'pending',
    currency: payment.currency,
    ...order,
    providerId: null,
    failure: null,
    // The claim counts the first send.
    ...(isOurs ? withSend(NO_SENDS) : NO_SENDS),
    firstSentAt: isOurs ? operation.createdAt : null,
    acceptedAt: null,
    failedAt: null,
    flaggedAt: null,
    createdAt: operation.createdAt,
  };
}

/** The amount to reserve, or the reason why there can be no such refund. */
export function amountToRefund(
  payment: Payment,
  requested: number | undefined,
  seenRefundable?: number,
): number {
  if (payment.status !== 'succeeded') {
    const detail = `Only a payment that has succeeded can be refunded; this one is ${statusInWords(payment)}`;
    const advice = payment.status === 'requires_capture' ? ', so cancel it instead' : '';
    throw new CodedError('payment_not_refundable', detail + advice);
  }
  const left = amountRefundable(payment);
  if (seenRefundable !== undefined && seenRefundable !== left) {
    const detail = `${left} is left to refund, and not the ${seenRefundable} that was seen`;
    throw new CodedError('changed_since_seen', detail, { amount_refundable: left });
  }
  const amount = requested ?? left;
  if (amount > left || left === 0) {
    if (left < amountUnrefunded(payment)) {
      const detail = `A dispute that is open or lost holds the money, so ${left} of ${payment.amountCaptured} can be refunded`;
      throw new CodedError('payment_disputed', detail, { amount_refundable: left });
    }
    const detail = `${left} of ${payment.amountCaptured} is left to refund`;
    throw new CodedError('amount_exceeds_refundable', detail, { amount_refundable: left });
  }
  providerOf(payment.account).refunds.validate?.(amount, payment.currency);
  return amount;
}

/** Moves the payment's totals by the difference between a refund's two states. */
export function withRefundTotals(
  payment: Payment,
  before: Refund | undefined,
  refund: Refund,
): Payment {
  const reserved = (state?: Refund): number =>
    state && state.status !== 'failed' ? state.amount : 0;
  const refunded = (state?: Refund): number => (state?.status === 'succeeded' ? state.amount : 0);
  return {
    ...payment,
    amountReserved: payment.amountReserved + reserved(refund) - reserved(before),
    amountRefunded: payment.amountRefunded + refunded(refund) - refunded(before),
  };
}

/** A refund only moves forward, so a late, repeated or reordered reply is harmless. */
export function adoptRefund(refund: Refund, found: ProviderRefund, now: Date): Refund {
  if (REFUND_STATUSES.indexOf(found.status) <= REFUND_STATUSES.indexOf(refund.status)) {
    // In a status that we do not know it stays pending, but it exists and is never sent again.
    return refund.providerId === null ? { ...refund, providerId: found.id } : refund;
  }
  return {
    ...refund,
    // What moved, even if that is not what was asked for. It is fixed once it is posted.
    amount: refund.acceptedAt ? refund.amount : found.amount,
    status: found.status,
    providerId: found.id,
    failure: found.failure,
    acceptedAt: refund.acceptedAt ?? found.createdAt,
    failedAt: found.status === 'failed' ? now : null,
    flaggedAt: null,
  };
}

export function afterRefundError(
  refund: Refund,
  send: number,
  failure: SendFailure,
  now: Date,
): Refund {
  if (!isUnconfirmed(refund)) return refund;
  const next = afterFailedSend(refund, send, failure);
  if (provesFailure(failure, next)) return failed(next, failure.failure, now);
  return next.openSends.length === 0 ? { ...next, firstSentAt: null } : next;
}

/** The provider has not shown that it has the refund. */
export function isUnconfirmed({ status, providerId }: Refund): boolean {
  return status === 'pending' && providerId === null;
}

/** The provider does not have it, and no send can still make it. */
export function wasNeverSent(refund: Refund): boolean {
  return isUnconfirmed(refund) && refund.openSends.length === 0;
}

/** A chargeback that came while the refund waited to be sent has returned the money already. */
export function failedIfDisputed(refund: Refund, payment: Payment, now: Date): Refund {
  if (!wasNeverSent(refund) || amountHeldByDisputes(payment) <= amountUnrefunded(payment))
    return refund;
  const message = 'The payment was disputed meanwhile, so this refund was not sent.';
  return failed(refund, { code: 'payment_disputed', decline_code: null, message }, now);
}

/** What was taken for a refund was a dispute's withdrawal, which has its own posting. */
export function chargedBack(refund: Refund, now: Date): Refund {
  if (refund.status === 'failed') return refund;
  const message = `${providerOf(refund.account).name} showed a chargeback as this refund. The shopper has the money, which is now recorded under the dispute.`;
  return failed(refund, { code: 'charged_back', decline_code: null, message }, now);
}

export function failedIfOverdue(refund: Refund, now: Date): Refund {
  const { name, refunds } = providerOf(refund.account);
  const withinMs = Math.min(refunds.resendWindowMs, PATIENCE.ms);
  if (!wasNeverSent(refund) || now < after(refund.createdAt, withinMs)) return refund;
  const message = `${name} did not take the refund within ${withinMs / HOUR_MS} hours. Nothing was refunded.`;
  return failed(refund, { code: 'not_sent', decline_code: null, message }, now);
}

/**
 * After the provider's refunds have been listed: counts another send, fails the refund, or hands it to
 * finance. `rival` is someone else's refund since the claim, which may have been made in its place.
 */
export function afterListing(before: Refund, rival: Refund | undefined, now: Date): Refund {
  const refund = failedIfOverdue(before, now);
  if (!isUnconfirmed(refund)) return refund;
  if (rival && wasNeverSent(refund)) {
    const message = `${rival.providerId} was made at ${providerOf(refund.account).name} meanwhile, so this refund was not sent. Ask again if it is still due.`;
    return failed(refund, { code: 'refunded_elsewhere', decline_code: null, message }, now);
  }
  const isStuck =
    refund.sends >= PATIENCE.sends && now >= after(refund.firstSentAt ?? now, PATIENCE.ms);
  if (rival || isStuck || now >= resendUntil(refund, now))
    return { ...refund, flaggedAt: refund.flaggedAt ?? now };
  return { ...withSend(refund), firstSentAt: refund.firstSentAt ?? now, flaggedAt: null };
}

/** A provider accepts two equal refunds. Only its memory of the key stops a resend from being one. */
export function resendUntil({ account, firstSentAt }: Refund, now: Date): Date {
  return after(firstSentAt ?? now, providerOf(account).refunds.resendWindowMs);
}

export function canceled(refund: Refund, now: Date): Refund {
  const { name } = providerOf(refund.account);
  if (wasNeverSent(refund)) {
    const message = `The refund was cancelled before ${name} took it. Nothing was refunded.`;
    return failed(refund, { code: 'canceled', decline_code: null, message }, now);
  }
  if (isUnconfirmed(refund) && awaitsOnlySend(refund)) {
    const detail = `The refund has just been sent; try again when ${name} has answered`;
    throw new CodedError('operation_in_progress', detail);
  }
  const state = isUnconfirmed(refund)
    ? 'a send of this one may have taken effect'
    : `this one is ${refund.status}`;
  const detail = `A refund can be cancelled only while ${name} cannot have it; ${state}`;
  throw new CodedError('refund_not_cancelable', detail);
}

export function released(refund: Refund, now: Date): Refund {
  if (refund.flaggedAt === null) {
    const detail = `Only a refund that is flagged as unexplained can be released; this one is ${refund.status}`;
    throw new CodedError('refund_not_stuck', detail);
  }
  const message = 'Finance confirmed that the refund was never made.';
  return failed(refund, { code: 'released', decline_code: null, message }, now);
}

function failed(refund: Refund, failure: Failure, now: Date): Refund {
  return { ...refund, status: 'failed', failure, failedAt: now, flaggedAt: null };
}
