import type { Dispute } from '../lifecycle/dispute.entity.js';

/** A dispute as the API shows it. */
export interface DisputeDto {
  id: string;
  object: 'dispute';
  payment_id: string;
  status: string;
  reason: string;
  amount: number;
  amount_lost: number;
  currency: string;
  funds_withdrawn: boolean;
  funds_reinstated: boolean;
  due_by: string | null;
  created_at: string;
}

export function toDisputeDto(dispute: Dispute): DisputeDto {
  const lost = amountLost(dispute);
  return {
    id: dispute.id,
    object: 'dispute',
    payment_id: dispute.paymentId,
    status: dispute.status,
    reason: dispute.reason,
    amount: dispute.amount,
    amount_lost: lost,
    currency: dispute.currency,
    funds_withdrawn: dispute.withdrawnAt !== null,
    funds_reinstated: dispute.reinstatedAt !== null && lost === 0,
    due_by: dispute.dueBy?.toISOString() ?? null,
    created_at: dispute.createdAt.toISOString(),
  };
}

function amountLost({ netWithdrawn, status, amount, withdrawnAt, reinstatedAt }: Dispute): number {
  if (netWithdrawn !== null) return Math.max(netWithdrawn, 0);
  // Until its movements have been read, only a win shows that all of the money came back.
  return withdrawnAt === null || (status === 'won' && reinstatedAt !== null) ? 0 : amount;
}
