import { Injectable } from '@nestjs/common';
import { CHECKOUT_TOKEN_MS, Tenants } from '#access';
import { after, Clock, Settings } from '#core';
import { UNLEASED } from '#db';
import { Execution, type Identity, Operations, retryOnConflict } from '#operations';
import { ProviderException, Providers, REQUEST } from '#providers';
import { noteOf } from '../lifecycle/history.entity.js';
import { identityFromMetadata, isFromCheckout, keyless } from '../lifecycle/identities.js';
import { newPayment } from '../lifecycle/payment.actions.js';
import { isClosed, isFinal, type Payment, waitsOnShopper } from '../lifecycle/payment.entity.js';
import { flagged, mayBePaidTwice } from '../lifecycle/payment.flags.js';
import { close, giveWay } from '../lifecycle/payment.lifecycle.js';
import { otherQueue } from '../lifecycle/queues.js';
import {
  attach,
  attached,
  awaitsOurCapture,
  isUnattached,
  mayHoldMoney,
  type OurPayment,
  paymentOf,
  RECOVERY,
} from '../restore-check/listed-payments.js';
import { PaymentStore } from '../store/payment.store.js';
import { PaymentWorkflow } from '../workflows/payment.workflow.js';

/** Brings one of our payments back into a database that has lost it, or lost its outcome. */
@Injectable()
export class PaymentRestorer {
  constructor(
    private readonly store: PaymentStore,
    private readonly workflow: PaymentWorkflow,
    private readonly operations: Operations,
    private readonly tenants: Tenants,
    private readonly providers: Providers,
    private readonly settings: Settings,
    private readonly clock: Clock,
  ) {}

  /** Calls `onTakenBack` if the database lacked the payment or its provider id, even if a call then fails. */
  async restore(account: string, listed: OurPayment, onTakenBack: () => unknown): Promise<void> {
    // A live request may take the key or the reference meanwhile, or another recovery the payment.
    const payment = await retryOnConflict(async () => {
      const known = await paymentOf(this.store, account, listed);
      const restored = known
        ? await attach(this.store, known.id, listed, this.clock.now())
        : await this.insert(account, listed);
      if (restored.providerId !== known?.providerId) onTakenBack();
      const isReopened = known?.providerId === null && !restored.closing;
      if (isReopened && !restored.claimsReference) await this.freeReference(restored, listed);
      return restored;
    });
    if (payment.providerId !== listed.id) await this.discardOrFlag(payment, listed);
    else await this.refresh(payment);
  }

  private async insert(account: string, listed: OurPayment): Promise<Payment> {
    const { params, providerMetadata, createdAt } = listed;
    const tenant = await this.tenants.ensure(providerMetadata.tenant, account);
    const identity = identityFromMetadata(tenant.id, providerMetadata);
    const keyIsTaken = !(await this.freeKey(identity, listed));
    const owner = keyIsTaken ? keyless(tenant.id) : identity;
    const opened = this.operations.open(
      owner,
      'payment',
      providerMetadata.payment,
      otherQueue(account),
    );
    const claim = { ...opened, createdAt, ...UNLEASED };

    const tokenExpiresAt = isFromCheckout(providerMetadata)
      ? after(createdAt, CHECKOUT_TOKEN_MS)
      : null;
    const fresh = newPayment(
      claim,
      { account, params, providerMetadata, tokenExpiresAt },
      this.settings,
    );
    // The card that it was to be confirmed with is lost with the backup, so it is never confirmed.
    let payment = attached({ ...fresh, confirmBy: createdAt }, listed);
    if (payment.status === 'requires_payment_method') {
      payment = close(
        { ...payment, status: 'pending' },
        listed.lastFailure ? 'declined' : 'not_charged',
      );
    }
    const referenceIsTaken = !isClosed(payment) && !(await this.freeReference(payment, listed));
    if (referenceIsTaken) payment = { ...payment, reference: null };
    if (keyIsTaken || referenceIsTaken) payment = inSecondPlace(payment, listed, this.clock.now());

    const note = noteOf(RECOVERY, 'recover', listed.status);
    return (await this.store.commit({ payment, claim, note })).payment;
  }

  /** A retry may have taken the key since the restore. It is closed, unless it has moved money too. */
  private async freeKey(identity: Identity, listed: OurPayment): Promise<boolean> {
    const operation = await this.operations.find(identity);
    if (!operation) return true;
    const holder = await this.store.payments.get(operation.subjectId);
    if (holder?.operationId !== operation.id) return false;
    const isRetry = operation.fingerprint === identity.fingerprint;
    if (!isClosed(await this.displace(holder, listed, isRetry))) return false;
    await this.store.update(holder.id, (payment) => {
      // It has ended already if an operator cut a wait short, and must not go on saying "not paid".
      const isDuplicate = isRetry && payment.status === 'canceled' && payment.providerId === null;
      return {
        payment: isDuplicate ? { ...payment, closing: 'duplicate' } : payment,
        note: noteOf(RECOVERY, 'release_key', listed.providerMetadata.payment),
        extraWrites: [this.operations.releaseKey(operation.id)],
      };
    });
    return true;
  }

  /** The holder is either in the backup and has since been closed, or was claimed after the restore. */
  private async freeReference(
    { tenantId, reference }: Payment,
    listed: OurPayment,
  ): Promise<boolean> {
    const holder = reference === null ? undefined : await this.store.holderOf(tenantId, reference);
    if (!holder || (await this.giveWayIfUnsent(holder))) return true;
    return isClosed(await this.displace(holder, listed, false));
  }

  private async giveWayIfUnsent({ id }: Payment): Promise<boolean> {
    const { payment } = await this.store.update(id, (before) => {
      if (!isUnattached(before)) return undefined;
      return {
        payment: giveWay(before),
        note: noteOf(RECOVERY, 'close', 'replaced'),
        progress: { dueAt: this.clock.now() },
      };
    });
    return isUnattached(payment);
  }

  /** Closes a payment that has no provider id, or that is unpaid while the recovered one is paid. */
  private async displace({ id }: Payment, listed: OurPayment, isRetry: boolean): Promise<Payment> {
    const { payment } = await this.store.update(id, (before) => {
      const isUnsent = isUnattached(before);
      const isUnpaid = before.status === 'pending' || waitsOnShopper(before);
      if (!isUnsent && (!isUnpaid || before.closing || !mayHoldMoney(listed))) return undefined;
      const reason = isRetry && isUnsent ? 'duplicate' : 'replaced';
      // Whatever a retry was closing for, that says nothing of the payment that it repeats.
      const closing = reason === 'duplicate' ? null : before.closing;
      const payment = close({ ...before, closing }, reason);
      return { payment, note: noteOf(RECOVERY, 'close', reason) };
    });
    return this.refresh(payment);
  }

  /** For an object that its payment does not hold: its create lost its reply, or the payment was given up. */
  private async discardOrFlag({ id, account }: Payment, listed: OurPayment): Promise<void> {
    if (listed.stage === 'failed_for_good') return;
    if (!mayHoldMoney(listed)) {
      const error = await this.providers.connector(account, REQUEST).discard(listed.id);
      if (error) throw new ProviderException(error);
      return;
    }
    await this.store.update(id, (before) => {
      const flag = `Recorded as ${before.status} without ${listed.id}, which is ${listed.status}`;
      const payment = flagged(before, flag, this.clock.now());
      return payment === before ? undefined : { payment, note: noteOf(RECOVERY, 'recover', flag) };
    });
  }

  async refresh(payment: Payment): Promise<Payment> {
    return isFinal(payment) ? payment : this.workflow.refresh(payment, new Execution('recovery'));
  }
}

/** For a recovered payment whose key or reference another has kept. Nothing more is charged for it. */
function inSecondPlace(recovered: Payment, listed: OurPayment, now: Date): Payment {
  // One that still has a reference claims it, so that it conflicts with a new payment for its order.
  const second = recovered.reference === null ? { ...recovered, claimsReference: null } : recovered;
  const payment = mayHoldMoney(listed) ? flagged(second, mayBePaidTwice(listed), now) : second;
  return waitsOnShopper(payment) || awaitsOurCapture(listed) ? close(payment, 'replaced') : payment;
}
