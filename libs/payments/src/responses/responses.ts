import { type ErrorCode, problem } from '#core';
import { type OperationResponse, NOT_KNOWN_YET } from '#operations';
import type { ClientAction } from '#providers';
import {
  type Action,
  hasStandingVoucher,
  isClosed,
  openActions,
  type Payment,
  standingVoucher,
  statusInWords,
  waitsOnShopper,
} from '../lifecycle/payment.entity.js';
import type { Refund } from '../lifecycle/refund.entity.js';
import { toPaymentDto } from './payment.dto.js';
import { toRefundDto } from './refund.dto.js';

/** Whether the outcome of `POST /payments` is decided, and so stored. */
export function isDecided(payment: Payment): boolean {
  if (payment.closing === 'duplicate') return false;
  return payment.authorizedAt !== null || payment.status === 'succeeded' || isClosed(payment);
}

export function paymentResponse(payment: Payment, clientAction?: ClientAction): OperationResponse {
  if (isClosed(payment) && payment.authorizedAt === null) {
    return refusal('payment_failed', payment, 'The payment was cancelled. Nothing was charged.');
  }
  // A shopper can do nothing with a waiting payment that has no secret, or that is being closed.
  const isUnusable = waitsOnShopper(payment) && (!clientAction || payment.closing !== null);
  if (payment.status === 'pending' || isUnusable) return notKnownYet(payment);
  return { status: 201, body: JSON.stringify(toPaymentDto(payment, clientAction)) };
}

/** The response to a capture or a cancel. */
export function actionResponse(
  payment: Payment,
  action: { kind: Action['kind']; operationId: string; amount?: number },
  now: Date,
): OperationResponse {
  if (openActions(payment).some(({ operationId }) => operationId === action.operationId)) {
    const waitsOnBank = action.kind === 'capture' && payment.status === 'processing';
    return waitsOnBank ? paymentResponse(payment) : notKnownYet(payment);
  }
  if (payment.closing === 'duplicate') {
    const detail = `Nothing was cancelled: this is ${statusInWords(payment)}`;
    return refusal('cancel_failed', { ...payment, status: 'pending' }, detail);
  }
  // Another amount means that someone else captured it first, in the provider's dashboard.
  const isCaptured =
    payment.status === 'succeeded' &&
    payment.amountCaptured === (action.amount ?? payment.amountCaptured);
  if (action.kind === 'capture' ? isCaptured : isClosed(payment)) {
    return { status: 200, body: JSON.stringify(toPaymentDto(payment)) };
  }
  if (hasStandingVoucher(payment)) {
    const { detail, free_at } = standingVoucher(payment, now);
    return refusal('cancel_failed', payment, detail, { free_at });
  }
  return refusal(`${action.kind}_failed`, payment, `The payment is now ${payment.status}`);
}

export function refundResponse(refund: Refund): OperationResponse {
  const dto = toRefundDto(refund);
  if (refund.status === 'failed') {
    const body = problem('refund_failed', refund.failure?.message ?? '', { refund: dto });
    return { status: body.status, body: JSON.stringify(body) };
  }
  if (refund.status !== 'pending') return { status: 201, body: JSON.stringify(dto) };
  return { status: NOT_KNOWN_YET, body: JSON.stringify(dto), location: `/refunds/${refund.id}` };
}

export function refundCancelResponse(refund: Refund): OperationResponse {
  return { status: 200, body: JSON.stringify(toRefundDto(refund)) };
}

function notKnownYet(payment: Payment): OperationResponse {
  const body = JSON.stringify(toPaymentDto(payment));
  return { status: NOT_KNOWN_YET, body, location: `/payments/${payment.id}` };
}

function refusal(
  code: ErrorCode,
  payment: Payment,
  otherwise: string,
  members = {},
): OperationResponse {
  const detail = (payment.status === 'canceled' ? null : payment.failure?.message) ?? otherwise;
  const body = problem(code, detail, { payment: toPaymentDto(payment), ...members });
  return { status: body.status, body: JSON.stringify(body) };
}
