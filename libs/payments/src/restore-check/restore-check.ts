import { Injectable } from '@nestjs/common';
import { after, Clock, MINUTE_MS, SECOND_MS, timeOfId } from '#core';
import { Database, Deployment, type Table } from '#db';
import {
  eachPage,
  type ListedPayment,
  type Listing,
  type Outcome,
  type Priority,
  type ProviderRefund,
  Providers,
  type ProviderMetadata,
} from '#providers';
import { wasNeverSent } from '../lifecycle/refund.lifecycle.js';
import { PaymentStore } from '../store/payment.store.js';
import { attach, awaitsIntent, isUnused, type OurPayment, paymentOf } from './listed-payments.js';
import { Recoveries } from './recoveries.js';
import { CheckedUntil } from './restore-check.entity.js';

// An object appears in Stripe's lists only when the call that makes it has ended.
const OVERLAP_MS = 30 * SECOND_MS;
// For the first check, which starts from our clock and not from Stripe's.
const CLOCK_MARGIN_MS = 5 * MINUTE_MS;

export const SUBJECTS = ['intents', 'refunds'] as const;
export type Subject = (typeof SUBJECTS)[number];

type Listed = ListedPayment | ProviderRefund;
type Ours = Listed & { tags: ProviderMetadata };

/** `awaited`: an unused intent whose payment has none yet. */
type Standing = 'known' | 'lost' | 'awaited';

/** Compares what Stripe has made for this deployment with what the database knows. */
@Injectable()
export class RestoreCheck {
  private readonly table: Table<CheckedUntil>;

  constructor(
    private readonly database: Database,
    private readonly store: PaymentStore,
    private readonly providers: Providers,
    private readonly recoveries: Recoveries,
    private readonly deployment: Deployment,
    private readonly clock: Clock,
  ) {
    this.table = database.table(CheckedUntil);
  }

  /** Opens a recovery if anything is lost. Throws if Stripe cannot be asked. */
  async run(account: string, subject: Subject, priority: Priority): Promise<void> {
    const { intentsFrom, refundsFrom } = await this.checkedUntil(account);
    const { value: lost } = await this.lost(account, subject, priority).next();
    if (lost) await this.recoveries.open(account, earliest(intentsFrom, refundsFrom), lost.id);
  }

  /** What Stripe has that the database should know and does not, since the last check that found none. */
  async *lost(
    account: string,
    subject: Subject,
    priority: Priority,
  ): AsyncGenerator<Ours, undefined> {
    const { epoch } = this.database.connections;
    const from = (await this.checkedUntil(account))[`${subject}From`];
    const deployment = await this.deployment.id();
    const setAside = await this.recoveries.setAside(account);
    const provider = this.providers.payments(account, priority, { pins: false });
    let listedAt: Date | undefined;
    const list = async (cursor?: string): Promise<Outcome<Listing<Listed>>> => {
      const page = await (subject === 'intents'
        ? provider.listPayments(from, cursor)
        : provider.listRefunds({ since: from }, cursor));
      if (page.kind === 'ok' && !cursor && page.date) listedAt = new Date(page.date);
      return page;
    };

    const awaited: OurPayment[] = [];
    let isWhole = true;
    for await (const { items: page } of eachPage(list)) {
      const ours = page.filter(
        (one): one is Ours => one.tags?.deployment === deployment && !setAside.has(one.id),
      );
      const standings = await Promise.all(ours.map((one) => this.standingOf(one)));
      for (const [index, one] of ours.entries()) {
        if (standings[index] === 'awaited' && 'terms' in one) awaited.push(one);
        if (standings[index] !== 'lost') continue;
        isWhole = false;
        yield one;
      }
    }
    if (!isWhole) return;
    await this.attachOverdue(awaited);
    // An attach that is yet to come could be lost, so the next check must see that intent again.
    const until = awaited.at(-1)?.createdAt ?? listedAt;
    // What was read before a failover says nothing of the database that answers now.
    if (!until || epoch !== this.database.connections.epoch) return;
    await this.database.execute(
      `UPDATE restore_checks SET ${subject}_from = ? WHERE id = ? AND ${subject}_from = ?`,
      [after(until, -OVERLAP_MS), account, from],
    );
  }

  /**
   * With no intent such a payment would simply fail, though a shopper may hold this one's secret.
   * Inside its window it is left alone, and gets its intent by repeating the create.
   */
  private async attachOverdue(intents: OurPayment[]): Promise<void> {
    for (const intent of intents) {
      const { id, confirmBy } = await this.store.payment(intent.tags.payment);
      if (this.clock.now() >= confirmBy) await attach(this.store, id, intent);
    }
  }

  // Each row is committed before the call that it allows, and is read here after Stripe's list.
  private standingOf(one: Ours): Promise<Standing> {
    return 'terms' in one ? this.ofIntent(one) : this.ofRefund(one, one.tags);
  }

  private async ofIntent(intent: OurPayment): Promise<Standing> {
    const payment = await paymentOf(this.store, intent);
    if (!payment) return 'lost';
    if (payment.providerId === intent.id || payment.flag?.includes(intent.id)) return 'known';
    if (awaitsIntent(payment)) return isUnused(intent) ? 'awaited' : 'lost';
    return isUnused(intent) || intent.status === 'canceled' ? 'known' : 'lost';
  }

  private async ofRefund({ id }: ProviderRefund, tags: ProviderMetadata): Promise<Standing> {
    const refund =
      (await this.store.refunds.get(tags.refund ?? '')) ??
      (await this.store.refundByProviderId(id));
    return refund && !wasNeverSent(refund) ? 'known' : 'lost';
  }

  private async checkedUntil(account: string): Promise<CheckedUntil> {
    const known = await this.table.get(account);
    if (known) return known;
    const from = after(await this.lastKnownAt(account), -CLOCK_MARGIN_MS);
    const first = { id: account, intentsFrom: from, refundsFrom: from };
    await this.database.commit([this.table.insertIfAbsent(first)]);
    return this.checkedUntil(account);
  }

  /** Anything lost came after the newest payment with an intent, or belongs to one that has none yet. */
  private async lastKnownAt(account: string): Promise<Date> {
    const [times] = await this.database.query<{ attached: Date | null; unattached: Date | null }>(
      `SELECT MAX((SELECT created_at FROM payments FORCE INDEX (by_tenant)
                   WHERE tenant_id = tenants.id AND provider_id IS NOT NULL
                   ORDER BY created_at DESC LIMIT 1)) attached,
              MIN((SELECT MIN(created_at) FROM payments FORCE INDEX (by_status)
                   WHERE status = 'pending' AND tenant_id = tenants.id AND provider_id IS NULL)) unattached
       FROM tenants WHERE account = ?`,
      [account],
    );
    const attached = times?.attached ?? timeOfId(await this.deployment.id());
    return earliest(attached, times?.unattached ?? attached);
  }
}

function earliest(one: Date, other: Date): Date {
  return one < other ? one : other;
}
