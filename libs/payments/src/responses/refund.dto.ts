import { problem } from '#core';
import { type OperationResponse, NOT_KNOWN_YET } from '#operations';
import type { Failure } from '#providers';
import type { Refund, RefundStatus } from '../lifecycle/refund.entity.js';

/** A refund as the API shows it. */
export interface RefundDto {
  id: string;
  object: 'refund';
  payment_id: string;
  status: RefundStatus;
  amount: number;
  currency: string;
  reason: string | null;
  provider_id: string | null;
  origin: 'api' | 'provider';
  failure: Failure | null;
  /** Stripe left it unexplained: the amount stays reserved and finance has been told. */
  flagged: boolean;
  created_at: string;
}

export function toRefundDto(refund: Refund): RefundDto {
  return {
    id: refund.id,
    object: 'refund',
    payment_id: refund.paymentId,
    status: refund.status,
    amount: refund.amount,
    currency: refund.currency,
    reason: refund.reason,
    provider_id: refund.providerId,
    origin: refund.origin,
    failure: refund.failure,
    flagged: refund.flaggedAt !== null,
    created_at: refund.createdAt.toISOString(),
  };
}

export function refundAnswer(refund: Refund): OperationResponse {
  const view = toRefundDto(refund);
  if (refund.status === 'failed') {
    const body = problem('refund_failed', refund.failure?.message ?? '', { refund: view });
    return { status: body.status, body: JSON.stringify(body) };
  }
  if (refund.status !== 'pending') return { status: 201, body: JSON.stringify(view) };
  return { status: NOT_KNOWN_YET, body: JSON.stringify(view), location: `/refunds/${refund.id}` };
}

export function cancelAnswer(refund: Refund): OperationResponse {
  return { status: 200, body: JSON.stringify(toRefundDto(refund)) };
}
