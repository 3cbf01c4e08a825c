import { Injectable } from '@nestjs/common';
import { Clock, newId, SECOND_MS } from '#core';
import { Deployment } from '#db';
import { Operations } from '#idempotency';
import { allPages, type Outcome, type ProviderRefund, Providers } from '#provider';
import { identityFromTags, keyless } from '../identities.js';
import type { Payment } from '../payment/payment.entity.js';
import { flagged } from '../payment/payment.state.js';
import { resting, type Run } from '../run.js';
import type { Change } from '../store/change.js';
import type { HistoryNote } from '../store/history.entity.js';
import { PaymentStore } from '../store/payment.store.js';
import type { Refund } from './refund.entity.js';
import { adoptRefund, newRefund } from './refund.state.js';

const FIRST_LOOK_MS = 5 * SECOND_MS;

/** Records the refunds that Stripe has, whoever made them and however we heard. */
@Injectable()
export class RefundAdopter {
  constructor(
    private readonly store: PaymentStore,
    private readonly operations: Operations,
    private readonly providers: Providers,
    private readonly deployment: Deployment,
    private readonly clock: Clock,
  ) {}

  /** Lists the payment's refunds at Stripe and adopts each. */
  async adoptAll(payment: Payment, run: Run): Promise<Outcome<ProviderRefund[]>> {
    const provider = this.providers.payments(payment.account, run.lane);
    const intentId = payment.providerId ?? '';
    const listing = await allPages((cursor) => provider.listRefunds({ intentId }, cursor));
    if (listing.kind !== 'ok') return listing;
    // Oldest first, but failures before all: a later refund may be spending what one of them freed.
    const failedFirst = listing.value
      .toReversed()
      .sort((left, right) => Number(right.status === 'failed') - Number(left.status === 'failed'));
    for (const found of failedFirst) {
      await this.adopt(payment, found, run, run.note('adopt_refund', listing, found.id));
    }
    return listing;
  }

  async adopt(
    { id: paymentId }: Payment,
    found: ProviderRefund,
    run: Run,
    note: HistoryNote,
  ): Promise<void> {
    const isOurs =
      found.tags?.deployment === (await this.deployment.id()) && found.tags.payment === paymentId;
    const namedId = isOurs ? found.tags?.refund : undefined;
    await this.store.change(paymentId, run, async (payment) => {
      const now = this.clock.now();
      const named = namedId === undefined ? undefined : await this.store.refunds.get(namedId);
      const isNamed = named?.status === 'pending' || named?.providerId === found.id;
      const before = isNamed ? named : await this.store.refundByProviderId(found.id);
      const change = before
        ? { payment, refund: { before, next: adoptRefund(before, found, now) } }
        : await this.newcomer(payment, found, named ?? namedId);
      const { next } = change.refund;
      if (next === before) return undefined;
      return { ...change, note, progress: resting(next.createdAt, now, FIRST_LOOK_MS) };
    });
  }

  /** `named` is the refund that its tags name: a row that is spoken for, or an id that has no row. */
  private async newcomer(
    payment: Payment,
    found: ProviderRefund,
    named: Refund | string | undefined,
  ): Promise<Required<Pick<Change, 'payment' | 'refund' | 'claim'>>> {
    const now = this.clock.now();
    // Ours, and lost in a restore: take back its id and its key, so that a retry replays it.
    const lostId = typeof named === 'string' ? named : undefined;
    const tags = lostId ? found.tags : null;
    const restored = tags && identityFromTags(payment.tenantId, tags);
    const identity =
      restored && !(await this.operations.find(restored)) ? restored : keyless(payment.tenantId);
    const claim = this.operations.open(identity, 'refund', lostId ?? newId('ref'));
    const refund = newRefund(claim, payment, { amount: found.amount, reason: found.reason, tags });
    const next = adoptRefund({ ...refund, createdAt: found.createdAt }, found, now);

    const isSurplus = typeof named === 'object' || (restored !== null && identity !== restored);
    const flag = `${found.id} was made for a refund that already had another outcome`;
    return {
      payment: isSurplus ? flagged(payment, flag, now) : payment,
      refund: { before: undefined, next },
      claim,
    };
  }
}
