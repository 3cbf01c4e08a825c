import { Injectable } from '@nestjs/common';
import { Tenants } from '#access';
import { Clock, newId, Settings } from '#core';
import { UNLEASED } from '#db';
import { Operations } from '#idempotency';
import { type ListedIntent, Providers, type Tags, valueOf } from '#provider';
import { identityFromTags, keyless } from '../identities.js';
import { PaymentDriver } from '../payment/payment.driver.js';
import { isClosed, isFinal, type Payment } from '../payment/payment.entity.js';
import { flagged, holdsMoney, newPayment, nextPayment } from '../payment/payment.state.js';
import { Run } from '../run.js';
import { PaymentStore } from '../store/payment.store.js';

export type OurIntent = ListedIntent & { tags: Tags };

/** Brings one of our intents back into a database that has lost it, or lost its outcome. */
@Injectable()
export class IntentRestorer {
  constructor(
    private readonly store: PaymentStore,
    private readonly driver: PaymentDriver,
    private readonly operations: Operations,
    private readonly tenants: Tenants,
    private readonly providers: Providers,
    private readonly settings: Settings,
    private readonly clock: Clock,
  ) {}

  /** Gives whether the database lacked the payment or its intent. */
  async restore(account: string, intent: OurIntent): Promise<boolean> {
    const known = await this.store.payments.get(intent.tags.payment);
    const payment = known ? await this.attach(known, intent) : await this.insert(account, intent);
    if (payment.providerId !== intent.id) await this.shutOut(payment, intent);
    else await this.settle(payment);
    return payment.providerId !== known?.providerId;
  }

  private async insert(account: string, intent: OurIntent): Promise<Payment> {
    const { terms, tags, createdAt } = intent;
    const tenant = await this.tenants.ensure(tags.tenant, account);
    const identity = identityFromTags(tenant.id, tags);
    const keyIsTaken = (await this.operations.find(identity)) !== undefined;
    const opened = this.operations.open(
      keyIsTaken ? keyless(tenant.id) : identity,
      'payment',
      tags.payment,
    );
    const claim = { ...opened, createdAt, ...UNLEASED };

    let payment = attached(newPayment(claim, { account, terms, tags }, this.settings), intent);
    // The card that it was to be confirmed with is lost with the backup, so it can only be closed.
    if (payment.status === 'requires_payment_method') {
      const reason = intent.lastFailure ? 'declined' : 'not_charged';
      payment = nextPayment(
        { ...payment, status: 'pending' },
        { step: 'close', reason },
        createdAt,
      );
    }
    const referenceIsTaken = !isClosed(payment) && (await this.isReferenceTaken(payment));
    if (referenceIsTaken) payment = { ...payment, reference: null };
    if ((keyIsTaken || referenceIsTaken) && holdsMoney(intent)) {
      const flag = `Recovered ${intent.id}, but another payment already has its key or reference: the shopper may have paid twice`;
      payment = flagged(payment, flag, this.clock.now());
    }

    const run = new Run('recovery');
    const note = run.note('recover', undefined, intent.status);
    const committed = await this.store.commit({ payment, claim, note }, run);
    if (!committed) throw new Error(`${payment.id} met a concurrent change: run the command again`);
    return committed.payment;
  }

  /** The backup may show the reference as held by a payment that has since been closed. */
  private async isReferenceTaken({ tenantId, reference }: Payment): Promise<boolean> {
    const holder = reference === null ? undefined : await this.store.holderOf(tenantId, reference);
    if (!holder) return false;
    // The reference was free when the lost payment took it, so a holder with no intent had failed.
    const run = new Run('recovery');
    const current = await this.store.change(holder.id, run, (payment) => {
      if (payment.providerId !== null || isFinal(payment)) return undefined;
      const news = { step: 'close', reason: 'not_charged' } as const;
      return { payment: nextPayment(payment, news, this.clock.now()), note: run.note('close') };
    });
    return !isClosed(await this.settle(current.payment));
  }

  private async attach({ id }: Payment, intent: OurIntent): Promise<Payment> {
    const run = new Run('recovery');
    const changed = await this.store.change(id, run, (before) => {
      const payment = attached(before, intent);
      const note = run.note('recover', undefined, intent.status);
      return payment === before ? undefined : { payment, note };
    });
    return changed.payment;
  }

  /** An intent that its payment does not hold: an orphan, or one whose payment was given up. */
  private async shutOut({ id, account }: Payment, intent: OurIntent): Promise<void> {
    if (intent.status === 'canceled') return;
    if (!holdsMoney(intent)) {
      const provider = this.providers.payments(account, 'background');
      valueOf(await provider.cancelIntent(intent.id, { key: newId('recover') }));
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

function attached(payment: Payment, intent: OurIntent): Payment {
  const outcome = { kind: 'ok', value: intent, replayed: false, requestId: null } as const;
  return nextPayment(payment, { step: 'create', outcome }, intent.createdAt);
}
