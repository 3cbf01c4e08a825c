import { Injectable } from '@nestjs/common';
import { Clock, derivedId } from '#core';
import { queuedFor } from '#db';
import { Operations, retryOnConflict } from '#operations';
import type { PastPayment, PastRefund, ProviderDispute } from '#providers';
import { disputeChange } from '../lifecycle/dispute.adoption.js';
import { noteOf } from '../lifecycle/history.entity.js';
import { identityFromMetadata, keyless } from '../lifecycle/identities.js';
import { isClosed, isFinal, type Payment, waitsOnShopper } from '../lifecycle/payment.entity.js';
import { flagged } from '../lifecycle/payment.flags.js';
import { close, giveWay } from '../lifecycle/payment.lifecycle.js';
import { otherQueue } from '../lifecycle/queues.js';
import { isRefundDecided } from '../lifecycle/refund.entity.js';
import { adoptRefund, newRefund } from '../lifecycle/refund.lifecycle.js';
import { isUnattached } from '../restore-check/listed-payments.js';
import type { EarlierRefund } from '../store/change.js';
import { PaymentStore } from '../store/payment.store.js';
import { type Destination, importedPayment, isPastDispute, referenceOf } from './past-payments.js';

const IMPORT = { actor: 'import' } as const;

/** Commits what an import has read. It adds what is missing, and leaves the rest to events and polls. */
@Injectable()
export class ImportWriter {
  constructor(
    private readonly store: PaymentStore,
    private readonly operations: Operations,
    private readonly clock: Clock,
  ) {}

  /** A payment and its refunds are one commit, so it never shows more as refundable than is left. */
  addPayment(
    past: PastPayment,
    refunds: PastRefund[],
    to: Destination,
    booksFrom: Date | null,
  ): Promise<{ payment: Payment; isNew: boolean; gotReference?: boolean }> {
    // Another import may add it meanwhile.
    return retryOnConflict(async () => {
      const known = await this.store.paymentByProviderId(to.account, past.id);
      if (known) {
        const payment = await this.setReference(known, past, to);
        return { payment, isNew: false, gotReference: payment.reference !== known.reference };
      }
      const { createdAt } = past;
      // The same id each time, so that an import after a restore brings back the ids that clients hold.
      const id = derivedId('pay', createdAt, `${to.deployment} ${to.account} ${past.id}`);
      const opened = this.operations.open(
        keyless(to.tenant.id),
        'payment',
        id,
        otherQueue(to.account),
      );
      const payment = importedPayment({ ...opened, createdAt }, past, to, booksFrom);
      const committed = await this.store.commit({
        payment,
        claim: { ...opened, ...queuedFor(isFinal(payment) ? null : this.clock.now()) },
        earlierRefunds: refunds.map((found) => this.refundOf(payment, found)),
        note: noteOf(IMPORT, 'import', past.status),
        isPast: true,
      });
      return { payment: committed.payment, isNew: true };
    });
  }

  /** Gives no payment, and adds nothing, unless the dispute's payment was imported. */
  async addDispute(
    account: string,
    found: ProviderDispute,
  ): Promise<{ payment?: Payment; isNew: boolean }> {
    const known = await this.store.paymentByProviderId(account, found.providerPaymentId ?? '');
    if (known?.origin !== 'import') return { isNew: false };
    const [first] = await this.store.history.select('WHERE payment_id = ? AND version = 1', [
      known.id,
    ]);
    const isPast = isPastDispute(found, first?.createdAt ?? this.clock.now());
    let isNew = false;
    await this.store.update(known.id, async (payment) => {
      const disputes = await this.store.disputesOfPayment(payment.id);
      const stored = { disputes, known: [], posted: [] };
      isNew = !disputes.some(({ id }) => id === found.id);
      const change = isNew ? disputeChange(payment, found, stored, this.clock.now()) : undefined;
      const note = noteOf(IMPORT, 'adopt_dispute', `${found.id} ${found.status}`);
      return change && { ...change, note, isPast };
    });
    return { payment: known, isNew };
  }

  /** Stops the payments that were made here for the orders of these, and gives the ids of those that it had to flag. */
  async stopRepeats(tenantId: string, imported: Payment[]): Promise<string[]> {
    const live = imported.filter((payment) => payment.reference !== null && !isClosed(payment));
    const byReference = new Map(live.map((payment) => [payment.reference, payment]));
    if (byReference.size === 0) return [];
    const repeats = await this.store.payments.select(
      `FORCE INDEX (one_payment_per_reference)
       WHERE reference IN (?) AND tenant_id = ? AND holds_reference = 1 AND origin = 'api'`,
      [[...byReference.keys()], tenantId],
    );
    const flaggedIds = repeats.map(async ({ id, reference, flag }) => {
      const { payment } = await this.store.update(id, (before) => {
        const now = this.clock.now();
        const reason = `${byReference.get(reference)?.providerId} was imported with the same reference: the shopper may have paid twice`;
        const payment = stopped(before, reason, now);
        if (this.store.isSame(before, payment)) return undefined;
        return { payment, note: noteOf(IMPORT, 'stop_repeat', reason), progress: { dueAt: now } };
      });
      return payment.flag === flag ? [] : [id];
    });
    return (await Promise.all(flaggedIds)).flat();
  }

  /** For a payment that an earlier import took in under no metadata key, or the wrong one. */
  private async setReference(known: Payment, past: PastPayment, to: Destination): Promise<Payment> {
    const reference = referenceOf(past, to.referenceKey);
    const isOurs = known.origin === 'import' && known.tenantId === to.tenant.id;
    if (reference === undefined || reference === known.reference || !isOurs) return known;
    const committed = await this.store.update(known.id, (before) => {
      if (before.reference === reference) return undefined;
      const payment = {
        ...before,
        reference,
        claimsReference: null,
        params: { ...before.params, reference },
        providerMetadata: { ...before.providerMetadata, reference },
      };
      return { payment, note: noteOf(IMPORT, 'set_reference', reference), isPast: true };
    });
    return committed.payment;
  }

  /** One that bears our metadata was lost in a restore. It takes back its id and key, so a retry replays it. */
  private refundOf(payment: Payment, found: PastRefund): EarlierRefund {
    const { amount, reason, metadata, createdAt } = found;
    const providerMetadata =
      found.providerMetadata?.payment === payment.id ? found.providerMetadata : null;
    const { tenantId, account } = payment;
    const identity = providerMetadata
      ? identityFromMetadata(tenantId, providerMetadata)
      : keyless(tenantId);
    const id = providerMetadata?.refund ?? derivedId('ref', createdAt, `${payment.id} ${found.id}`);
    const opened = this.operations.open(identity, 'refund', id, otherQueue(account));
    const fresh = newRefund({ ...opened, createdAt }, payment, {
      amount,
      reason,
      metadata,
      providerMetadata,
    });
    const refund = adoptRefund(fresh, found, found.failedAt ?? createdAt);
    const claim = { ...opened, ...queuedFor(isRefundDecided(refund) ? null : this.clock.now()) };
    return { refund, claim };
  }
}

function stopped(payment: Payment, reason: string, now: Date): Payment {
  if (isUnattached(payment)) return giveWay(payment);
  const isUnpaid = payment.status === 'pending' || waitsOnShopper(payment);
  const closing = isUnpaid && !payment.closing ? close(payment, 'replaced') : payment;
  return isClosed(closing) ? closing : flagged(closing, reason, now);
}
