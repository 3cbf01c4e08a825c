import { after, CodedError, HOUR_MS } from '#core';
import type { Operation } from '#operations';
import type { Failure, ProviderRefund, ProviderError } from '#providers';
import { amountRefundable, type Payment } from './payment.entity.js';
import { afterSetback, awaitsOnlySend, NO_SENDS, withSend } from './send-count.js';
import { type Refund, REFUND_STATUSES } from './refund.entity.js';

// Stripe accepts two equal refunds, and only its memory of the key stops a resend from being one.
// It keeps a key for at least 24 hours; half of that leaves room for clocks and slow requests.
const RESEND_WINDOW_MS = 12 * HOUR_MS;

const RELEASED: Failure = {
  code: 'released',
  decline_code: null,
  message: 'Finance confirmed that the refund was never made.',
};

const NOT_SENT: Failure = {
  code: 'not_sent',
  decline_code: null,
  message: 'Stripe did not take the refund within 12 hours. Nothing was refunded.',
};

const CANCELED: Failure = {
  code: 'canceled',
  decline_code: null,
  message: 'The refund was cancelled before Stripe took it. Nothing was refunded.',
};

export function newRefund(
  operation: Operation,
  payment: Payment,
  order: Pick<Refund, 'amount' | 'reason' | 'tags'>,
): Refund {
  const isOurs = order.tags !== null;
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
    // The claim is the commit before the first send.
    ...(isOurs ? withSend(NO_SENDS) : NO_SENDS),
    firstSentAt: isOurs ? operation.createdAt : null,
    acceptedAt: null,
    failedAt: null,
    flaggedAt: null,
    createdAt: operation.createdAt,
  };
}

/** The amount to reserve, or the reason why there can be no such refund. */
export function amountToRefund(payment: Payment, requested: number | undefined): number {
  if (payment.status !== 'succeeded') {
    const detail = `Only a payment that has succeeded can be refunded; this one is ${payment.status}`;
    const advice = payment.status === 'requires_capture' ? ', so cancel it instead' : '';
    throw new CodedError('payment_not_refundable', detail + advice);
  }
  const left = amountRefundable(payment);
  const amount = requested ?? left;
  if (amount > left || left === 0) {
    const detail = `${left} of ${payment.amountCaptured} is left to refund`;
    throw new CodedError('amount_exceeds_refundable', detail, { amount_refundable: left });
  }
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

/** A refund only moves forward, so late, repeated and reordered news is harmless. */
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

export function afterRefundSetback(
  refund: Refund,
  send: number,
  error: ProviderError,
  now: Date,
): Refund {
  if (refund.status !== 'pending' || refund.providerId !== null) return refund;
  const next = afterSetback(refund, send, error);
  const noneIsOpen = next.openSends.length === 0;
  // A refund has one key for life, so a replayed refusal answers for every send.
  if (error.kind === 'refused' && (noneIsOpen || error.replayed)) {
    return failed(next, error.failure, now);
  }
  return noneIsOpen ? { ...next, firstSentAt: null } : next;
}

/** Stripe does not have it, and no send can still make it. */
export function wasNeverSent({ status, providerId, openSends }: Refund): boolean {
  return status === 'pending' && providerId === null && openSends.length === 0;
}

export function failedIfOverdue(refund: Refund, now: Date): Refund {
  const isOverdue = wasNeverSent(refund) && now >= after(refund.createdAt, RESEND_WINDOW_MS);
  return isOverdue ? failed(refund, NOT_SENT, now) : refund;
}

/**
 * After a look at Stripe's list: counts another send, fails the refund, or hands it to finance.
 * `rival` is someone else's refund since the claim, which may have been made in this one's place.
 */
export function afterLook(before: Refund, rival: Refund | undefined, now: Date): Refund {
  const refund = failedIfOverdue(before, now);
  if (refund.status !== 'pending' || refund.providerId !== null) return refund;
  if (rival && wasNeverSent(refund)) {
    const message = `${rival.providerId} was made at Stripe meanwhile, so this refund was not sent. Ask again if it is still due.`;
    return failed(refund, { code: 'refunded_elsewhere', decline_code: null, message }, now);
  }
  if (rival || now >= resendUntil(refund, now))
    return { ...refund, flaggedAt: refund.flaggedAt ?? now };
  return { ...withSend(refund), firstSentAt: refund.firstSentAt ?? now, flaggedAt: null };
}

export function canceled(refund: Refund, now: Date): Refund {
  if (wasNeverSent(refund)) return failed(refund, CANCELED, now);
  const isUnclear = refund.status === 'pending' && refund.providerId === null;
  if (isUnclear && awaitsOnlySend(refund)) {
    const detail = 'The refund has just been sent; try again when Stripe has answered';
    throw new CodedError('operation_in_progress', detail);
  }
  const state = isUnclear
    ? 'a send of this one may have taken effect'
    : `this one is ${refund.status}`;
  const detail = `A refund can be cancelled only while Stripe cannot have it; ${state}`;
  throw new CodedError('refund_not_cancelable', detail);
}

export function resendUntil({ firstSentAt }: Refund, now: Date): Date {
  return after(firstSentAt ?? now, RESEND_WINDOW_MS);
}

export function released(refund: Refund, now: Date): Refund {
  if (refund.flaggedAt === null) {
    const detail = `Only a refund that is flagged as unexplained can be released; this one is ${refund.status}`;
    throw new CodedError('refund_not_stuck', detail);
  }
  return failed(refund, RELEASED, now);
}

function failed(refund: Refund, failure: Failure, now: Date): Refund {
  return { ...refund, status: 'failed', failure, failedAt: now, flaggedAt: null };
}
