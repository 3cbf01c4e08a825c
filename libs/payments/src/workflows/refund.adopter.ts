import { Injectable } from '@nestjs/common';
import { Clock, newId } from '#core';
import { Deployment } from '#db';
import { type Identity, Operations } from '#operations';
import {
  allPages,
  isForbidden,
  type Outcome,
  type ProviderRefund,
  Providers,
  type ProviderError,
  type ProviderMetadata,
} from '#providers';
import { identityFromTags, keyless } from '../lifecycle/identities.js';
import type { Payment } from '../lifecycle/payment.entity.js';
import { flagged, money } from '../lifecycle/payment.flags.js';
import { otherQueue } from '../lifecycle/queues.js';
import { resting, type Run } from '../store/run.js';
import type { Change, Transition } from '../store/change.js';
import type { HistoryNote } from '../lifecycle/history.entity.js';
import { PaymentStore } from '../store/payment.store.js';
import type { Refund } from '../lifecycle/refund.entity.js';
import { adoptRefund, newRefund } from '../lifecycle/refund.lifecycle.js';

type Adoption = Pick<Change, 'payment' | 'claim'> & { refund: Transition<Refund> };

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

  /** Lists the payment's refunds at Stripe and adopts each. One that cannot be told gives a error, after the rest. */
  async adoptAll(payment: Payment, run: Run): Promise<Outcome<ProviderRefund[]>> {
    const provider = this.providers.payments(payment.account, run.priority);
    const intentId = payment.providerId ?? '';
    const listing = await allPages((cursor) => provider.listRefunds({ intentId }, cursor));
    if (listing.kind !== 'ok') return listing;
    // Oldest first, but failures before all: a later refund may be spending what one of them freed.
    const failedFirst = listing.value
      .toReversed()
      .sort((left, right) => Number(right.status === 'failed') - Number(left.status === 'failed'));
    let doubt: ProviderError | undefined;
    for (const found of failedFirst) {
      if (await this.mayBeUncapturedRest(payment, found)) {
        const isReversal = await provider.isCaptureReversal(found.id);
        if (isReversal.kind !== 'ok') doubt ??= ofOneObject(isReversal);
        if (isReversal.kind !== 'ok' || isReversal.value) continue;
      }
      await this.adopt(payment, found, run, run.note('adopt_refund', listing, found.id));
    }
    return doubt ?? listing;
  }

  async adopt(
    { id: paymentId }: Payment,
    found: ProviderRefund,
    run: Run,
    note: HistoryNote,
  ): Promise<void> {
    const { tags } = found;
    const isOurs = tags?.deployment === (await this.deployment.id()) && tags.payment === paymentId;
    await this.store.change(paymentId, run, async (payment) => {
      const adoption = await this.place(payment, found, isOurs ? tags : null);
      const { before, next } = adoption.refund;
      if (next === before) return undefined;
      return { ...adoption, note, progress: resting(next.createdAt, this.clock.now()) };
    });
  }

  /** A partial capture made elsewhere, on an old API version, leaves a Refund that returned no money. */
  private async mayBeUncapturedRest(payment: Payment, found: ProviderRefund): Promise<boolean> {
    if (found.tags || found.amount !== payment.amount - payment.amountCaptured) return false;
    return !(await this.store.refundByProviderId(found.id));
  }

  private async place(
    payment: Payment,
    found: ProviderRefund,
    ourTags: ProviderMetadata | null,
  ): Promise<Adoption> {
    const named = ourTags?.refund ? await this.store.refunds.get(ourTags.refund) : undefined;
    const isNamed = named?.providerId ? named.providerId === found.id : named?.status === 'pending';
    const before = isNamed ? named : await this.store.refundByProviderId(found.id);
    if (before) return this.update(payment, before, found);
    const unowned = keyless(payment.tenantId);
    // Made in the Dashboard, or by another system.
    if (!ourTags?.refund) return this.newcomer(payment, found, unowned, null);

    // Ours, and lost in a restore: it takes back its id and its key, so that a retry replays it.
    const identity = identityFromTags(payment.tenantId, ourTags);
    const retry = named ? undefined : await this.operations.find(identity);
    if (!named && !retry) return this.newcomer(payment, found, identity, ourTags);
    // The retry came first and was taken for new, so it becomes that refund.
    const twin =
      retry?.fingerprint === identity.fingerprint && (await this.store.refund(retry.subjectId));
    if (twin && twin.status === 'pending' && !twin.providerId && twin.amount === found.amount) {
      return this.update(payment, twin, found);
    }
    // Ours, but its row or its key has had another outcome since, such as a release by finance.
    const flag = `${found.id} was made for a refund that already had another outcome`;
    return this.newcomer(flagged(payment, flag, this.clock.now()), found, unowned, null);
  }

  private update(payment: Payment, before: Refund, found: ProviderRefund): Adoption {
    const now = this.clock.now();
    const refund = { before, next: adoptRefund(before, found, now) };
    const currency = found.currency ?? before.currency;
    if (found.amount === before.amount && currency === before.currency) return { payment, refund };
    const flag = `${money(before.amount, before.currency)} was to be refunded, but ${found.id} is for ${money(found.amount, currency)}`;
    return { payment: flagged(payment, flag, now), refund };
  }

  private newcomer(
    payment: Payment,
    found: ProviderRefund,
    identity: Identity,
    tags: ProviderMetadata | null,
  ): Adoption {
    const { amount, reason, createdAt } = found;
    const id = tags?.refund ?? newId('ref');
    const claim = this.operations.open(identity, 'refund', id, otherQueue(payment.account));
    const refund = { ...newRefund(claim, payment, { amount, reason, tags }), createdAt };
    const next = adoptRefund(refund, found, this.clock.now());
    return { payment, claim, refund: { before: undefined, next } };
  }
}

/** A key that may not read the balance may still read refunds, so a recovery must go on to the others. */
function ofOneObject(error: ProviderError): ProviderError {
  if (!isForbidden(error)) return error;
  const { reason, requestId, replayed } = error;
  return { kind: 'unknown', keySpent: false, unreadable: true, reason, requestId, replayed };
}
