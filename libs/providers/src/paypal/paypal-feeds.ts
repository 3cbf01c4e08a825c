import { after, type Clock, type Log, MINUTE_MS } from '#core';
import type { ChangeFeed } from '../connector/change-feed.js';
import type { ProviderEvent } from '../connector/objects.js';
import { unlessForbidden, valueOf } from '../connector/outcome.js';
import { retried } from '../connector/pages.js';
import { categoryOf, isDisputeEntry } from './paypal-categories.js';
import type { CallPayPal } from './paypal-connection.js';
import {
  type DisputeSummary,
  getDispute,
  listChanged,
  updatedAt,
  visibleDisputesOf,
} from './paypal-dispute-calls.js';
import { isSetAside } from './paypal-disputes.js';
import { listedTransactions } from './paypal-listed-rows.js';
import { withReversalsMarked } from './paypal-reversals.js';
import type { PayPalTransaction } from './paypal-transactions.js';

// PayPal's clock is not ours, and a change may take a while to reach the list.
const DISPUTE_OVERLAP_MS = 15 * MINUTE_MS;

type Accept = Parameters<ChangeFeed['read']>[1];

/** A dispute's deadline is days away, and Transaction Search is hours behind anyway. */
export function changeFeeds(call: CallPayPal, clock: Clock, log: Log): ChangeFeed[] {
  // A run makes a call for each dispute, and after a failure the next has all of them and more.
  const feeds = new PayPalFeeds((read) => retried(() => call(read)), clock, log);
  return [
    { name: 'disputes', intervalMs: 10 * MINUTE_MS, read: feeds.disputes.bind(feeds) },
    { name: 'transactions', intervalMs: 30 * MINUTE_MS, read: feeds.transactions.bind(feeds) },
  ];
}

/** An event's id is made from what it reports, so that the inbox takes each change once. */
class PayPalFeeds {
  constructor(
    private readonly call: CallPayPal,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  async disputes(from: Date, accept: Accept): Promise<Date> {
    const startedAt = this.clock.now();
    for (const dispute of await this.changedSince(after(from, -DISPUTE_OVERLAP_MS)))
      await accept(await this.eventsOfDispute(dispute, 'changed'));
    return startedAt;
  }

  async transactions(from: Date, accept: Accept): Promise<Date> {
    const until = await listedTransactions(this.call, { from }, async (page) => {
      const rows = await withReversalsMarked(this.call, page);
      for (const row of rows) await accept(eventsOfRefund(row));
      const ofDisputes = rows.filter(isDisputeEntry);
      for (const captureId of new Set(ofDisputes.flatMap((row) => row.referenceId ?? [])))
        await accept(await this.eventsOfCapture(captureId, ofDisputes));
    });
    if (until <= from) return from;
    // An app that may not read disputes must still find its refunds.
    await this.closedBetween(from, until, accept).catch(unlessForbidden);
    return until;
  }

  /** A closed dispute is read again once its rows are listed, even if it has none. */
  private async closedBetween(from: Date, until: Date, accept: Accept): Promise<void> {
    for (const dispute of await this.changedSince(from)) {
      if (dispute.status === 'RESOLVED' && updatedAt(dispute) <= until)
        await accept(await this.eventsOfDispute(dispute, 'booked'));
    }
  }

  private async changedSince(since: Date): Promise<DisputeSummary[]> {
    return valueOf(await listChanged(this.call, since, this.clock.now()));
  }

  private async eventsOfDispute(summary: DisputeSummary, step: string): Promise<ProviderEvent[]> {
    const { dispute_id: disputeId, status, dispute_life_cycle_stage: stage } = summary;
    const read = await getDispute(this.call, disputeId);
    if (isSetAside(read, disputeId, this.log)) return [];
    const captureId = valueOf(read).disputed_transactions[0]?.seller_transaction_id;
    if (!captureId) return [];
    const createdAt = updatedAt(summary);
    const id = [disputeId, step, stage, status, createdAt.getTime()].join(':');
    return [
      {
        id,
        subject: 'dispute',
        objectId: disputeId,
        providerPaymentId: captureId,
        hintedStatus: null,
        createdAt,
      },
    ];
  }

  /** One event for all of the capture's rows, since reading a dispute takes about ten calls. */
  private async eventsOfCapture(
    captureId: string,
    rows: PayPalTransaction[],
  ): Promise<ProviderEvent[]> {
    const rowIds = rows.flatMap(({ id, referenceId }) => (referenceId === captureId ? id : []));
    const disputes = await visibleDisputesOf(this.call, captureId);
    return disputes.map(({ dispute_id: objectId }) => ({
      id: [...rowIds, objectId].join(':'),
      subject: 'dispute',
      objectId,
      providerPaymentId: captureId,
      hintedStatus: null,
      createdAt: this.clock.now(),
    }));
  }
}

function eventsOfRefund(row: PayPalTransaction): ProviderEvent[] {
  const { referenceId: providerPaymentId, transactionId: objectId, status, createdAt } = row;
  if (!providerPaymentId || categoryOf(row) !== 'refund') return [];
  const hintedStatus = status === 'S' ? 'succeeded' : null;
  const id = `${row.id}:${status}`;
  return [{ id, subject: 'refund', objectId, providerPaymentId, hintedStatus, createdAt }];
}
