import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { type ProviderDispute, Providers, valueOf } from '#provider';
import type { Payment } from '../payment/payment.entity.js';
import type { Run } from '../run.js';
import { PaymentStore } from '../store/payment.store.js';
import type { Dispute } from './dispute.entity.js';
import { disputeView } from './dispute.view.js';

@Injectable()
export class DisputeAdopter {
  constructor(
    private readonly store: PaymentStore,
    private readonly providers: Providers,
  ) {}

  /** A dispute's status can move either way, so a read counts only if the row has not changed since. */
  async adopt(start: Payment, disputeId: string, run: Run): Promise<void> {
    const provider = this.providers.payments(start.account, run.lane);
    for (let before = start; ; before = await this.store.reloadAfterConflict(before)) {
      const known = await this.store.disputes.get(disputeId);
      const outcome = await provider.readDispute(disputeId);
      const found = valueOf(outcome);
      if (found.intentId !== before.providerId) return;
      const next = toDispute(before, found, known);
      if (known && isDeepStrictEqual(disputeView(known), disputeView(next))) return;
      const change = {
        before,
        payment: { ...before, disputeStatus: next.status },
        dispute: { before: known, next },
        note: run.note('adopt_dispute', outcome, `${next.id} ${next.status}`),
      };
      if (await this.store.commit(change, run)) return;
    }
  }
}

function toDispute(payment: Payment, found: ProviderDispute, known?: Dispute): Dispute {
  return {
    id: found.id,
    paymentId: payment.id,
    tenantId: payment.tenantId,
    account: payment.account,
    status: found.status,
    reason: found.reason,
    // Fixed once it is posted, so that a reversal undoes exactly that posting.
    amount: known?.withdrawnAt ? known.amount : found.amount,
    currency: payment.currency,
    withdrawnAt: known?.withdrawnAt ?? found.withdrawnAt,
    reinstatedAt: known?.reinstatedAt ?? found.reinstatedAt,
    createdAt: found.createdAt,
  };
}
