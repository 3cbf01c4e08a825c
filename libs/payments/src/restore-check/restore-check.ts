import { Injectable } from '@nestjs/common';
import { after, Clock, MINUTE_MS, SECOND_MS, timeOfId } from '#core';
import { Database, Deployment, type Table } from '#db';
import {
  eachPage,
  type ListedPayment,
  type Listing,
  type Outcome,
  type Priority,
  providerOf,
  type ProviderRefund,
  Providers,
  type ProviderMetadata,
} from '#providers';
import { wasNeverSent } from '../lifecycle/refund.lifecycle.js';
import { PaymentStore } from '../store/payment.store.js';
import { Checkpoints } from './checkpoints.js';
import { attach, isUnattached, isUnused, type OurPayment, paymentOf } from './listed-payments.js';
import { Recoveries } from './recoveries.js';
import { CheckedUntil } from './restore-check.entity.js';

// An object appears in the provider's lists only when the call that makes it has ended.
export const OVERLAP_MS = 30 * SECOND_MS;
// For the first check, which starts from our clock and not from the provider's.
export const CLOCK_MARGIN_MS = 5 * MINUTE_MS;

export const SUBJECTS = ['payments', 'refunds'] as const;
export type Subject = (typeof SUBJECTS)[number];

type Listed = ListedPayment | ProviderRefund;
type Ours = Listed & { providerMetadata: ProviderMetadata };

/** `awaited`: unused, and its payment has no provider id yet. */
type Standing = 'known' | 'lost' | 'awaited';

/** Compares what the provider has made for this deployment with what the database knows. */
@Injectable()
export class RestoreCheck {
  private readonly table: Table<CheckedUntil>;

  constructor(
    private readonly database: Database,
    private readonly store: PaymentStore,
    private readonly providers: Providers,
    private readonly recoveries: Recoveries,
    private readonly checkpoints: Checkpoints,
    private readonly deployment: Deployment,
    private readonly clock: Clock,
  ) {
    this.table = database.table(CheckedUntil);
  }

  /** Opens a recovery if anything is lost. Throws if the provider cannot be asked. */
  async run(account: string, subject: Subject, priority: Priority): Promise<void> {
    if (providerOf(account).listLag) {
      // A refund needs no check of its own there: its key outlasts the lag.
      if (subject === 'payments') await this.checkpoints.stamp(account, priority);
      return;
    }
    const { paymentsFrom, refundsFrom } = await this.checkedUntil(account);
    const { value: lost } = await this.lost(account, subject, priority).next();
    if (lost) await this.recoveries.open(account, earliest(paymentsFrom, refundsFrom), lost.id);
  }

  /** What the provider has that the database should know and does not, since the last check that found none. */
  async *lost(
    account: string,
    subject: Subject,
    priority: Priority,
  ): AsyncGenerator<Ours, undefined> {
    const { epoch } = this.database.connections;
    const from = (await this.checkedUntil(account))[`${subject}From`];
    const deployment = await this.deployment.id();
    const setAside = await this.recoveries.setAside(account);
    const connector = this.providers.connector(account, priority, { pins: false });
    let listedAt: Date | undefined;
    const list = async (cursor?: string): Promise<Outcome<Listing<Listed>>> => {
      const page = await (subject === 'payments'
        ? connector.listPayments(from, cursor)
        : connector.listRefunds({ since: from }, cursor));
      if (page.kind === 'ok' && !cursor && page.date) listedAt = new Date(page.date);
      return page;
    };

    const awaited: OurPayment[] = [];
    let isWhole = true;
    for await (const { items: page } of eachPage(list)) {
      const ours = page.filter(
        (one): one is Ours =>
          one.providerMetadata?.deployment === deployment && !setAside.has(one.id),
      );
      const standings = await Promise.all(ours.map((one) => this.standingOf(account, one)));
      for (const [index, one] of ours.entries()) {
        if (standings[index] === 'awaited' && 'params' in one) awaited.push(one);
        if (standings[index] !== 'lost') continue;
        isWhole = false;
        yield one;
      }
    }
    if (!isWhole) return;
    await this.attachOverdue(awaited);
    // A restore could lose the commit of an awaited object's id, so the next check lists it again.
    const until = awaited.at(-1)?.createdAt ?? listedAt;
    // What was read before a failover says nothing of the database that answers now.
    if (!until || epoch !== this.database.connections.epoch) return;
    const column = `${subject}From`;
    await this.database.commit([
      this.table.update(account, { [column]: after(until, -OVERLAP_MS) }, { [column]: from }),
    ]);
  }

  /**
   * A payment past its window would fail without a cancel, though a shopper may hold this object's secret.
   * One inside its window is left alone, and gets its id by repeating its first call.
   */
  private async attachOverdue(awaited: OurPayment[]): Promise<void> {
    for (const listed of awaited) {
      const { id, confirmBy } = await this.store.payment(listed.providerMetadata.payment);
      const now = this.clock.now();
      if (now >= confirmBy) await attach(this.store, id, listed, now);
    }
  }

  // Each row is committed before the call that it allows, and is read here after the provider's list.
  private standingOf(account: string, one: Ours): Promise<Standing> {
    return 'params' in one
      ? this.ofPayment(account, one)
      : this.ofRefund(account, one, one.providerMetadata);
  }

  private async ofPayment(account: string, listed: OurPayment): Promise<Standing> {
    const payment = await paymentOf(this.store, account, listed);
    if (!payment) return 'lost';
    if (payment.providerId === listed.id || payment.flag?.includes(listed.id)) return 'known';
    if (isUnattached(payment)) return isUnused(listed) ? 'awaited' : 'lost';
    return isUnused(listed) || listed.stage === 'failed_for_good' ? 'known' : 'lost';
  }

  private async ofRefund(
    account: string,
    { id }: ProviderRefund,
    providerMetadata: ProviderMetadata,
  ): Promise<Standing> {
    const refund =
      (await this.store.refunds.get(providerMetadata.refund ?? '')) ??
      (await this.store.refundByProviderId(account, id));
    return refund && !wasNeverSent(refund) ? 'known' : 'lost';
  }

  private async checkedUntil(account: string): Promise<CheckedUntil> {
    const known = await this.table.get(account);
    if (known) return known;
    const from = after(await this.lastKnownAt(account), -CLOCK_MARGIN_MS);
    const first = { id: account, paymentsFrom: from, refundsFrom: from };
    await this.database.commit([this.table.insertIfAbsent(first)]);
    return this.checkedUntil(account);
  }

  /**
   * Anything lost came after the newest payment with a provider id, or belongs to one that has none yet.
   * An imported payment does not count: it can be years older than the deployment.
   */
  private async lastKnownAt(account: string): Promise<Date> {
    const [times] = await this.database.query<{ attached: Date | null; unattached: Date | null }>(
      `SELECT MAX((SELECT IF(origin = 'api', created_at, NULL) FROM payments FORCE INDEX (by_account)
                   WHERE account = ? AND tenant_id = tenants.id AND provider_id IS NOT NULL
                   ORDER BY created_at DESC LIMIT 1)) attached,
              MIN((SELECT MIN(created_at) FROM payments FORCE INDEX (by_status)
                   WHERE status = 'pending' AND tenant_id = tenants.id
                     AND account = ? AND provider_id IS NULL)) unattached
       FROM tenants WHERE ? IN (account, second_account)`,
      [account, account, account],
    );
    const attached = times?.attached ?? timeOfId(await this.deployment.id());
    return earliest(attached, times?.unattached ?? attached);
  }
}

function earliest(one: Date, other: Date): Date {
  return one < other ? one : other;
}
