import type { Dispute } from './dispute.entity.js';

/** A dispute as the API shows it. */
export interface DisputeView {
  id: string;
  object: 'dispute';
  payment_id: string;
  status: string;
  reason: string;
  amount: number;
  currency: string;
  funds_withdrawn: boolean;
  funds_reinstated: boolean;
  created_at: string;
}

export function disputeView(dispute: Dispute): DisputeView {
  return {
    id: dispute.id,
    object: 'dispute',
    payment_id: dispute.paymentId,
    status: dispute.status,
    reason: dispute.reason,
    amount: dispute.amount,
    currency: dispute.currency,
    funds_withdrawn: dispute.withdrawnAt !== null,
    funds_reinstated: dispute.reinstatedAt !== null,
    created_at: dispute.createdAt.toISOString(),
  };
}
