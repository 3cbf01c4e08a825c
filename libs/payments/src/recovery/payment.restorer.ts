import { Injectable } from '@nestjs/common';
import { CHECKOUT_TOKEN_MS, Tenants } from '#access';
import { after, Clock, newId, Settings } from '#core';
import { UNLEASED } from '#db';
import { type Identity, Operations } from '#operations';
import { Providers, REQUEST, valueOf } from '#providers';
import { identityFromTags, isFromCheckout, keyless } from '../lifecycle/identities.js';
import { PaymentDriver } from '../workflows/payment.workflow.js';
import { isClosed, isFinal, type Payment, waitsOnShopper } from '../lifecycle/payment.entity.js';
import { flagged } from '../lifecycle/payment.flags.js';
import { close, newPayment } from '../lifecycle/payment.lifecycle.js';
import { otherQueue } from '../lifecycle/queues.js';
import { Run } from '../store/run.js';
import { PaymentStore } from '../store/payment.store.js';
import {
  attach,
  attached,
  mayHoldMoney,
  type OurPayment,
  paymentOf,
} from '../restore-check/listed-payments.js';

// Each conflict means that a live request took the key or the reference, or that another recovery is running.
const MAX_TRIES = 5;

/** Brings one of our intents back into a database that has lost it, or lost its outcome. */
@Injectable()
export class PaymentRestorer {
  constructor(
    private readonly store: PaymentStore,
    private readonly driver: PaymentDriver,
    private readonly operations: Operations,
    private readonly tenants: Tenants,
    private readonly providers: Providers,
    private readonly settings: Settings,
    private readonly clock: Clock,
  ) {}

  /** `onTakenBack` hears if the database lacked the payment or its intent, even if Stripe then fails. */
  async restore(
    account: string,
    intent: OurPayment,
    onTakenBack: () => unknown,
    triesLeft = MAX_TRIES,
  ): Promise<void> {
    const known = await paymentOf(this.store, intent);
    const payment = known
      ? await attach(this.store, known.id, intent)
      : await this.insert(account, intent);
    if (!payment && triesLeft > 1) return this.restore(account, intent, onTakenBack, triesLeft - 1);
    if (!payment) throw new Error(`A unique key refuses ${intent.tags.payment}`);
    if (payment.providerId !== known?.providerId) onTakenBack();
    if (payment.providerId !== intent.id) await this.shutOut(payment, intent);
    else await this.settle(payment);
  }

  /** Gives `undefined` after a conflict. */
  private async insert(account: string, intent: OurPayment): Promise<Payment | undefined> {
    const { terms, tags, createdAt } = intent;
    const tenant = await this.tenants.ensure(tags.tenant, account);
    const identity = identityFromTags(tenant.id, tags);
    const keyIsTaken = !(await this.freeKey(identity, intent));
    const owner = keyIsTaken ? keyless(tenant.id) : identity;
    const opened = this.operations.open(owner, 'payment', tags.payment, otherQueue(account));
    const claim = { ...opened, createdAt, ...UNLEASED };

    const tokenExpiresAt = isFromCheckout(tags) ? after(createdAt, CHECKOUT_TOKEN_MS) : null;
    const fresh = newPayment(claim, { account, terms, tags, tokenExpiresAt }, this.settings);
    // The card that it was to be confirmed with is lost with the backup, so it is never confirmed.
    let payment = attached({ ...fresh, confirmBy: createdAt }, intent);
    if (payment.status === 'requires_payment_method') {
      payment = close(
        { ...payment, status: 'pending' },
        intent.lastFailure ? 'declined' : 'not_charged',
      );
    }
    const referenceIsTaken = !isClosed(payment) && !(await this.freeReference(payment, intent));
    if (referenceIsTaken) payment = { ...payment, reference: null };
    if ((keyIsTaken || referenceIsTaken) && mayHoldMoney(intent)) {
      const flag = `Recovered ${intent.id}, but another payment already has its key or reference: the shopper may have paid twice`;
      payment = flagged(payment, flag, this.clock.now());
    } else if ((keyIsTaken || referenceIsTaken) && waitsOnShopper(payment)) {
      payment = close(payment, 'replaced');
    }

    const run = new Run('recovery');
    const note = run.note('recover', undefined, intent.status ?? undefined);
    return (await this.store.commit({ payment, claim, note }, run))?.payment;
  }

  /** A retry may have taken the key since the restore. It gives way unless it has moved money too. */
  private async freeKey(identity: Identity, intent: OurPayment): Promise<boolean> {
    const operation = await this.operations.find(identity);
    if (!operation) return true;
    const holder = await this.store.payments.get(operation.subjectId);
    if (holder?.operationId !== operation.id) return false;
    const isRetry = operation.fingerprint === identity.fingerprint;
    if (!isClosed(await this.displace(holder, intent, isRetry))) return false;
    const run = new Run('recovery');
    await this.store.change(holder.id, run, (payment) => ({
      payment,
      note: run.note('release_key', undefined, intent.tags.payment),
      alongside: [this.operations.releaseKey(operation.id)],
    }));
    return true;
  }

  /** The holder is either in the backup and has since been closed, or was claimed after the restore. */
  private async freeReference(
    { tenantId, reference }: Payment,
    intent: OurPayment,
  ): Promise<boolean> {
    const holder = reference === null ? undefined : await this.store.holderOf(tenantId, reference);
    return !holder || isClosed(await this.displace(holder, intent, false));
  }

  /** Closes a payment that has no intent, or that is unpaid while the recovered one is paid. */
  private async displace({ id }: Payment, intent: OurPayment, isRetry: boolean): Promise<Payment> {
    const run = new Run('recovery');
    const { payment } = await this.store.change(id, run, (before) => {
      const isUnsent = before.providerId === null;
      const isUnpaid = before.status === 'pending' || waitsOnShopper(before);
      if (!isUnpaid || before.closing || !(isUnsent || mayHoldMoney(intent))) return undefined;
      const reason = isRetry && isUnsent ? 'duplicate' : 'replaced';
      return { payment: close(before, reason), note: run.note('close', undefined, reason) };
    });
    return this.settle(payment);
  }

  /** An intent that its payment does not hold: an orphan, or one whose payment was given up. */
  private async shutOut({ id, account }: Payment, intent: OurPayment): Promise<void> {
    if (intent.status === 'canceled') return;
    if (!mayHoldMoney(intent)) {
      const provider = this.providers.payments(account, REQUEST);
      const outcome = await provider.cancelIntent(intent.id, { key: newId('recover') });
      // An earlier cancel may have lost only its reply.
      const isDone =
        outcome.kind === 'unknown' &&
        outcome.wrongState &&
        valueOf(await provider.readIntent(intent.id)).status === 'canceled';
      if (!isDone) valueOf(outcome);
      return;
    }
    const run = new Run('recovery');
    await this.store.change(id, run, (before) => {
      const flag = `Recorded as ${before.status} without ${intent.id}, which is ${intent.status}`;
      const payment = flagged(before, flag, this.clock.now());
      return payment === before
        ? undefined
        : { payment, note: run.note('recover', undefined, flag) };
    });
  }

  private async settle(payment: Payment): Promise<Payment> {
    return isFinal(payment) ? payment : this.driver.refresh(payment, new Run('recovery'));
  }
}
