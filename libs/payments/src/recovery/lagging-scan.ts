import { Injectable } from '@nestjs/common';
import { Clock } from '#core';
import { Database } from '#db';
import {
  eachPage,
  type ListedCharge,
  type ListedHold,
  type ListedMovement,
  type ListedPayment,
  type Priority,
  ProviderException,
  Providers,
  REQUEST,
  valueOf,
} from '#providers';
import { noteOf } from '../lifecycle/history.entity.js';
import {
  canBeCharged,
  isClosed,
  isFinal,
  isFinished,
  mustClose,
  type Payment,
} from '../lifecycle/payment.entity.js';
import { observe } from '../lifecycle/payment.lifecycle.js';
import { type OurPayment, RECOVERY } from '../restore-check/listed-payments.js';
import { OPEN_OPERATIONS } from '../store/open-operations.sql.js';
import { PaymentStore } from '../store/payment.store.js';
import { PaymentSync } from '../workflows/payment-sync.js';
import { PaymentRestorer } from './payment.restorer.js';
import { inGroups, isOfDeployment, type Scan } from './scan.js';

const PAYMENTS_AT_ONCE = 100;
// More than this is an outage, and payments may be waiting for the scan to end.
const MAX_FAILED_BATCHES = 5;

type Funded = ListedPayment & { stage: 'authorized' | 'processing' | 'captured' };

/** Finds what a restore has lost at a provider whose lists lag. Each part can be run again. */
@Injectable()
export class LaggingScan {
  constructor(
    private readonly database: Database,
    private readonly store: PaymentStore,
    private readonly restorer: PaymentRestorer,
    private readonly sync: PaymentSync,
    private readonly providers: Providers,
    private readonly clock: Clock,
  ) {}

  /** A payment that is open in the backup may have been paid since. */
  async openPayments(scan: Scan): Promise<void> {
    const open = await this.database.query<{ id: string }>(
      `SELECT DISTINCT payment_id id FROM ${OPEN_OPERATIONS}
       WHERE account = ? AND subject_id = payment_id`,
      [scan.account],
    );
    const read = ({ id }: { id: string }): Promise<void> => this.reread(scan, id);
    while (open.length > 0)
      await inGroups(scan, open.splice(0, PAYMENTS_AT_ONCE), ({ id }) => id, read);
  }

  /** The events are only a hint, and may be none. */
  async paymentsInEvents(scan: Scan): Promise<void> {
    const { connector, since } = scan;
    for await (const { items } of eachPage((cursor) => connector.listEvents(since, cursor))) {
      const named = items.filter(({ subject }) => subject === 'payment');
      const ids = [...new Set(named.map(({ providerPaymentId }) => providerPaymentId))];
      await inGroups(
        scan,
        ids.map((id) => ({ id })),
        ({ id }) => id,
        ({ id }) => this.named(scan, id),
      );
    }
  }

  /** Goes through the provider's list from `scan.since`, and gives the time up to which it is complete. */
  async movements(
    scan: Scan,
    priority: Priority,
    subjects: readonly ListedMovement['subject'][],
  ): Promise<Date> {
    const connector = this.providers.lagging(scan.account, priority, { pins: false });
    let completeUntil: Date | undefined;
    const pages = eachPage(async (cursor) => {
      const page = await connector.listMovements(scan.deployment, scan.since, cursor);
      // The first page's: the provider may add to times that earlier pages have passed.
      if (page.kind === 'ok') completeUntil ??= page.value.completeUntil;
      return page;
    });
    // One order that keeps failing must not hide the rows after it, so the failure is thrown last.
    const failures: ProviderException[] = [];
    const goOn = (error: unknown): void => {
      if (!(error instanceof ProviderException) || failures.length === MAX_FAILED_BATCHES)
        throw error;
      failures.push(error);
    };
    for await (const { items } of pages) {
      for (const subject of subjects) {
        await inGroups(
          scan,
          items.filter((movement) => movement.subject === subject),
          (movement) => (movement.subject === 'hold' ? movement.paymentId : movement.chargeId),
          (movement) => this.movement(scan, movement, priority),
        ).catch(goOn);
      }
    }
    if (failures[0]) throw failures[0];
    return completeUntil ?? scan.since;
  }

  private movement(scan: Scan, movement: ListedMovement, priority: Priority): Promise<void> {
    if (movement.subject === 'hold') return this.hold(scan, movement, priority);
    return movement.subject === 'payment'
      ? this.charge(scan, movement, priority)
      : this.refund(scan, movement);
  }

  private async hold(scan: Scan, { id, paymentId }: ListedHold, priority: Priority): Promise<void> {
    const known = await this.store.payments.get(paymentId);
    if (known?.providerId && !expectsNoHold(known)) return;
    const connector = this.providers.lagging(scan.account, priority);
    const listed = valueOf(await connector.readPaymentOfHold(id));
    if (!known?.providerId) await this.unknown(scan, listed);
    else if (listed?.id === known.providerId) await this.attachHold(scan, paymentId, listed);
  }

  /** The hold comes with a state if the payment's own reads cannot show it. */
  private async attachHold(scan: Scan, id: string, listed: ListedPayment): Promise<void> {
    const { providerState, status } = listed;
    if (!providerState) return this.reread(scan, id);
    const { payment } = await this.store.update(id, (before) =>
      expectsNoHold(before)
        ? { payment: { ...before, providerState }, note: noteOf(RECOVERY, 'recover', status) }
        : undefined,
    );
    await this.restorer.refresh(payment);
  }

  private async charge(scan: Scan, movement: ListedCharge, priority: Priority): Promise<void> {
    const { chargeId, isOurs } = movement;
    if (!isOurs) return;
    scan.result.intents_checked++;
    const known = await this.store.paymentByChargeId(scan.account, chargeId);
    if (known && isFinal(known)) return;
    const connector = this.providers.lagging(scan.account, priority);
    const listed = valueOf(await connector.readPaymentOfCharge(chargeId));
    if (isOfDeployment(listed, scan) && holdsMoney(listed)) await this.takeBack(scan, listed);
  }

  /** Its workflow alone would close an expired one unread, sure that nothing was ever sent for it. */
  private async reread(scan: Scan, id: string): Promise<void> {
    const stored = await this.store.payment(id);
    if (stored.providerId === null) return;
    const listed = await this.read(scan, stored.providerId);
    const known = listed && holdsMoney(listed) ? await this.observe(id, listed) : stored;
    if (!listed && !canBeCharged(stored)) return;
    await this.restorer.refresh(known);
    // A live payment may be authorised at any moment, and that hold must stand.
    if (listed && endsUncharged(await this.store.payment(id), this.clock.now()))
      await this.release(scan, listed);
  }

  private async named(scan: Scan, providerId: string): Promise<void> {
    const known = await this.store.paymentByProviderId(scan.account, providerId);
    if (!known) await this.unknown(scan, await this.read(scan, providerId));
    // A call that the restore has forgotten may have landed since the recovery first read it.
    else if (expectsNoHold(known)) await this.reread(scan, known.id);
  }

  /** For one that the database lacks. */
  private async unknown(scan: Scan, listed: ListedPayment | null | undefined): Promise<void> {
    if (!listed || !isOfDeployment(listed, scan)) return;
    // Only a call of ours could charge an unpaid one, so it is forgotten.
    await (holdsMoney(listed) ? this.takeBack(scan, listed) : this.release(scan, listed));
  }

  /** Nothing if the provider has dropped it, as it does with one that was never paid. A paid one is listed later. */
  private async read({ account }: Scan, providerId: string): Promise<ListedPayment | undefined> {
    const read = await this.providers.lagging(account, REQUEST).readPayment(providerId);
    return read.kind === 'refused' ? undefined : valueOf(read);
  }

  /** One that was lost on its way to being charged, or whose capture was declined, may be holding the shopper's funds. */
  private async release({ connector }: Scan, { id, stage }: ListedPayment): Promise<void> {
    const mayHold = stage === 'approved' || stage === 'declined';
    const error = mayHold && (await connector.discard(id));
    if (error) throw new ProviderException(error);
  }

  private async refund({ account, result }: Scan, { id, chargeId }: ListedCharge): Promise<void> {
    if (await this.store.refundByProviderId(account, id)) return;
    const event = { account, subject: 'refund', objectId: id, hintedStatus: null } as const;
    await this.sync.follow({ ...event, providerPaymentId: chargeId }, 'recovery');
    // One that was made at the provider was not lost.
    const adopted = await this.store.refundByProviderId(account, id);
    if (adopted?.providerMetadata) result.refunds_recovered++;
  }

  private async takeBack({ account, result }: Scan, listed: OurPayment & Funded): Promise<void> {
    await this.restorer.restore(account, listed, () => result.payments_recovered++);
    const restored = await this.store.paymentByProviderId(account, listed.id);
    // Its own read did not show the charge, or it was closed before the charge was listed.
    if (restored && restored.chargeId === null && listed.chargeId !== null)
      await this.observe(restored.id, listed);
  }

  private async observe(id: string, listed: Funded): Promise<Payment> {
    const committed = await this.store.update(id, (before) => {
      // The row may have gone further since the read.
      if (listed.stage !== 'captured' && !isClosed(before) && canBeCharged(before))
        return undefined;
      const payment = observe(before, { ...listed, flag: undefined }, this.clock.now());
      const note = noteOf(RECOVERY, 'recover', listed.status);
      return payment === before ? undefined : { payment, note };
    });
    return committed.payment;
  }
}

/** By its row, nothing that was sent for it can be holding money. */
function expectsNoHold(payment: Payment): boolean {
  if (isClosed(payment)) return isFinished(payment) && payment.authorizedAt === null;
  return !isFinal(payment) && !canBeCharged(payment);
}

function endsUncharged(payment: Payment, now: Date): boolean {
  return (isClosed(payment) || mustClose(payment, now)) && !canBeCharged(payment);
}

function holdsMoney<Listed extends ListedPayment>(listed: Listed): listed is Listed & Funded {
  return ['authorized', 'processing', 'captured'].includes(listed.stage ?? '');
}
