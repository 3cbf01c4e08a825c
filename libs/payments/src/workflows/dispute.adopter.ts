import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Clock } from '#core';
import { Database, type Table } from '#db';
import { Ledger } from '#ledger';
import type { Execution } from '#operations';
import { type ProviderDispute, Providers, valueOf } from '#providers';
import type { Payment } from '../lifecycle/payment.entity.js';
import { noteOf } from '../lifecycle/history.entity.js';
import type { Change } from '../store/change.js';
import { PaymentStore } from '../store/payment.store.js';
import { DisputeMovement } from '../lifecycle/dispute-movement.entity.js';
import type { Dispute } from '../lifecycle/dispute.entity.js';
import { netWithdrawn, newMovements } from '../lifecycle/dispute.movements.js';
import { disputePostings } from '../lifecycle/dispute.postings.js';
import { mostPressingStatus } from '../lifecycle/dispute.status.js';
import { priorityOf } from '../lifecycle/priority.js';

@Injectable()
export class DisputeAdopter {
  private readonly movements: Table<DisputeMovement>;

  constructor(
    database: Database,
    private readonly store: PaymentStore,
    private readonly providers: Providers,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {
    this.movements = database.table(DisputeMovement);
  }

  /** A dispute's status can move either way, so after a conflict it is read from the provider again. */
  adopt(start: Payment, disputeId: string, execution: Execution): Promise<void> {
    const connector = this.providers.connector(start.account, priorityOf(execution));
    return this.store.retryWhileStale(start, async (before) => {
      const outcome = await connector.readDispute(disputeId);
      const found = valueOf(outcome);
      if (found.providerPaymentId !== before.providerId) return;
      const change = await this.changeFor(before, found);
      const note = noteOf(execution, 'adopt_dispute', `${found.id} ${found.status}`, outcome);
      if (change) await this.store.commit({ ...change, note });
    });
  }

  /** Gives `undefined` if all is recorded already. */
  private async changeFor(
    before: Payment,
    found: ProviderDispute,
  ): Promise<Omit<Change, 'note'> | undefined> {
    const [disputes, known, posted] = await Promise.all([
      this.store.disputes.select('WHERE payment_id = ?', [before.id]),
      this.movements.select('WHERE dispute_id = ? AND account = ? ORDER BY created_at', [
        found.id,
        before.account,
      ]),
      this.ledger.ofPayment(before.id),
    ]);
    const stored = disputes.find(({ id }) => id === found.id);
    const added = newMovements(found, known, before);
    const next = toDispute(before, found, [...known, ...added]);
    const postings = disputePostings(next, added, { known, posted }, this.clock.now());
    const others = disputes.filter((dispute) => dispute !== stored);
    const disputeStatus = mostPressingStatus([next, ...others].map(({ status }) => status));

    const isRecorded =
      added.length + postings.length === 0 &&
      disputeStatus === before.disputeStatus &&
      isDeepStrictEqual({ ...stored }, next);
    if (isRecorded) return undefined;
    return {
      before,
      payment: { ...before, disputeStatus },
      dispute: { before: stored, next, postings },
      extraWrites: added.map((movement) => this.movements.insert(movement)),
    };
  }
}

function toDispute(
  payment: Payment,
  found: ProviderDispute,
  movements: DisputeMovement[],
): Dispute {
  const firstAt = (sign: number): Date | null =>
    movements.find(({ settledAmount }) => Math.sign(settledAmount) === sign)?.createdAt ?? null;
  return {
    id: found.id,
    paymentId: payment.id,
    tenantId: payment.tenantId,
    account: payment.account,
    status: found.status,
    reason: found.reason,
    amount: found.amount,
    currency: found.currency,
    netWithdrawn: netWithdrawn(movements),
    withdrawnAt: firstAt(-1),
    reinstatedAt: firstAt(1),
    dueBy: found.dueBy,
    createdAt: found.createdAt,
  };
}
