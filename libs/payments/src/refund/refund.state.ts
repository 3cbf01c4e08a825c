import { after, CodedError, HOUR_MS } from '#core';
import type { Operation } from '#idempotency';
import type { Failure, ProviderRefund, Setback } from '#provider';
import { amountRefundable, type Payment } from '../payment/payment.entity.js';
import { afterSetback, NO_SENDS, withSend } from '../send-count.js';
import { type Refund, REFUND_STATUSES } from './refund.entity.js';

// Stripe accepts two equal refunds, and only its memory of the key stops a resend from being one.
// It keeps a key for at least 24 hours; half of that leaves room for clocks and slow requests.
const RESEND_WINDOW_MS = 12 * HOUR_MS;

const RELEASED: Failure = {
  code: 'released',
  decline_code: null,
  message: 'Finance confirmed that the refund was never made.',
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
  if (REFUND_STATUSES.indexOf(found.status) <= REFUND_STATUSES.indexOf(refund.status))
    return refund;
  return {
    ...refund,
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
  setback: Setback,
  now: Date,
): Refund {
  if (refund.status !== 'pending') return refund;
  const next = afterSetback(refund, send, setback);
  const noneIsOpen = next.openSends.length === 0;
  // A refund has one key for life, so a replayed refusal answers for every send.
  if (setback.kind === 'refused' && (noneIsOpen || setback.replayed)) {
    return failed(next, setback.failure, now);
  }
  return noneIsOpen ? { ...next, firstSentAt: null } : next;
}

/** For a refund that Stripe's list does not show: counts another send, or hands it to finance. */
export function afterNotFound(refund: Refund, now: Date): Refund {
  if (refund.status !== 'pending') return refund;
  if (now >= resendUntil(refund, now)) return { ...refund, flaggedAt: refund.flaggedAt ?? now };
  return { ...withSend(refund), firstSentAt: refund.firstSentAt ?? now, flaggedAt: null };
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
