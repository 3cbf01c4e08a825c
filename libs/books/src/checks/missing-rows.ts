import { Injectable } from '@nestjs/common';
import { Clock } from '#core';
import { Database } from '#db';
import type { DisputeMovement } from '#payments';
import { providerOf } from '#providers';
import type { Cause } from '../matching/causes.js';
import type { Exception } from '../exceptions/exception.entity.js';
import { ExceptionRegister, type Actor, subjectOf } from '../exceptions/exception.register.js';
import { type Finding, ofRecord } from '../matching/finding.js';
import { Bookkeeper } from '../bookkeeping/bookkeeper.js';
import type { OpenBooks, Pass } from '../bookkeeping/open-books.js';
import { SHOPPER_CATEGORIES, type ShopperCategory, CAPTURE_REVERSAL } from '../rows/categories.js';
import { isEntryIdSql, isExported, type StatementRow, type Reading } from '../rows/row.entity.js';
import { asMovement, type OurRecord, OurRecords } from '../matching/our-records.js';
import { SCAN_DEADLINE_MS } from '../sql/statements.js';
import { ProviderBooks } from '../bookkeeping/provider-books.js';
import type { Times } from '../calendar/calendar.js';
import { inPages } from '../sql/paging.js';

const PAGE_ROWS = 200;
// A busy account can have thousands of charges not booked yet. A later run looks up the rest.
const MAX_FRESH_LOOKUPS = 100;

export interface Span extends Times {
  account: string;
}

/** What must have a row for each posting of ours. */
type Source = Reading['origin'];

/** Money that we posted, and that has no row yet. */
interface UnconfirmedPosting {
  category: string;
  record: OurRecord;
  postedAt: Date;
  /** The row that a dispute's movement was posted from. */
  rowId?: string;
}

/** Matching the other way: from our postings to the provider's rows. */
@Injectable()
export class MissingRows {
  constructor(
    private readonly database: Database,
    private readonly records: OurRecords,
    private readonly bookkeeper: Bookkeeper,
    private readonly register: ExceptionRegister,
    private readonly provider: ProviderBooks,
    private readonly clock: Clock,
  ) {}

  /**
   * Looks each up before calling it missing. Gives the number that were booked outside the span.
   * If the provider says how far its lists are whole, the span ends by then.
   */
  async atProvider(span: Span, actor: Actor, listedUntil: Date | null): Promise<number> {
    const { account } = span;
    const { bookingLagMs } = providerOf(account).books;
    let [bookedOutsideSpan, freshLookups] = [0, 0];
    for await (const unconfirmed of this.unconfirmed(span, 'api')) {
      const findings: Finding[] = [];
      for (const posting of unconfirmed) {
        const isFresh =
          !listedUntil && this.clock.now().getTime() - posting.postedAt.getTime() < bookingLagMs;
        const isDeferred = isFresh && ++freshLookups > MAX_FRESH_LOOKUPS;
        const cause = isDeferred
          ? 'not_booked_yet'
          : await this.lookUp(account, actor, posting, { isFresh, listedUntil });
        if (cause) findings.push(findingOf(posting, cause));
        else bookedOutsideSpan++;
      }
      await this.bookkeeper.raise(account, actor, { findings });
    }
    return bookedOutsideSpan;
  }

  /** Looks up the row of a refund that stayed pending after its day was run, which no later run would. */
  async afterWaiting(account: string, actor: Actor, listedUntil: Date | null): Promise<void> {
    for await (const waits of this.register.live(account, "cause = 'not_booked_yet'")) {
      const ids = waits.map(({ recordId }) => recordId);
      const findings: Finding[] = [];
      for (const record of (await this.records.byId(account, 'refund', ids)).values()) {
        if (record.status !== 'succeeded' || !record.postedAt) continue;
        const posting = { category: 'refund', record, postedAt: record.postedAt };
        const cause = await this.lookUp(account, actor, posting, { listedUntil });
        if (cause) findings.push(findingOf(posting, cause));
      }
      await this.bookkeeper.raise(account, actor, { findings });
    }
  }

  /** Looks up the reversal that explains a charge's row for the whole hold, whichever day it is of. */
  async holdReversals(account: string, actor: Actor, pass: Pass): Promise<void> {
    if (!this.provider.hasKey(account)) return;
    for await (const exceptions of this.register.live(account, "cause = 'hold_not_reversed'")) {
      for (const { ours, rowId, occurredAt } of exceptions) {
        const readings = ours?.source_id
          ? await this.reversalOf(account, ours.source_id, occurredAt)
          : [];
        if (!rowId || readings.length === 0) continue;
        // The run has counted the hold as a difference, and must count it again.
        const ids = [rowId, ...readings.map(({ id }) => id)];
        const count = async (sign: 1 | -1): Promise<void> => {
          const rows = await this.bookkeeper.byId(account, ids);
          for (const row of rows) if (row.seenIn === pass.id) pass.count(row, sign);
        };
        await this.bookkeeper.write(account, actor, async (books) => {
          await count(-1);
          await this.bookkeeper.book(books, readings);
          await count(1);
        });
      }
    }
  }

  /**
   * Raises the postings that the file lacks. A report can be for some `currencies` only, and this
   * gives the number in others.
   */
  async inFile(span: Span, actor: Actor, source: Source, currencies: Set<string>): Promise<number> {
    const provisional = source === 'payments_export';
    let outOfScope = 0;
    for await (const unconfirmed of this.unconfirmed(span, source)) {
      const missing = unconfirmed.filter(
        ({ record }) => provisional || currencies.has(record.currency),
      );
      outOfScope += unconfirmed.length - missing.length;
      const findings = missing.map((posting) => {
        const cause = posting.record.status === 'processing' ? 'not_booked_yet' : 'not_in_file';
        return { ...findingOf(posting, cause), provisional };
      });
      await this.bookkeeper.raise(span.account, actor, { findings });
    }
    return outOfScope;
  }

  /** The findings to raise once this row is no longer matched to its record. */
  async without({ id, account, category, recordId }: StatementRow): Promise<Finding[]> {
    const kind = SHOPPER_CATEGORIES.get(category);
    if (!kind?.movement || recordId === null) return [];
    const record = (await this.records.byId(account, kind.record, [recordId])).get(recordId);
    const movement = record?.movements?.find((one) => one.id === id);
    if (record && movement)
      return [ofRecord(asMovement(record, movement), 'not_at_stripe', `dispute ${id}`)];
    const postedAt = kind.movement.endsWith('_reversal') ? record?.reversedAt : record?.postedAt;
    return record && postedAt ? [ofRecord(record, 'not_at_stripe', `${category} ${recordId}`)] : [];
  }

  /** Resolves those of these exceptions whose row has come since, or never will. */
  async clear(books: OpenBooks, exceptions: Exception[]): Promise<void> {
    const rows = await this.bookkeeper.ofPayments(exceptions.map(({ paymentId }) => paymentId));
    const recordIds = exceptions.map(({ recordId }) => recordId);
    const refunds = await this.records.byId(books.account, 'refund', recordIds);
    const disputes = await this.records.byId(books.account, 'dispute', recordIds);
    const byRecord = new Map<string | null, StatementRow[]>();
    for (const row of rows)
      byRecord.set(row.recordId, [...(byRecord.get(row.recordId) ?? []), row]);
    const hasEnded = ({ recordId, subject, cause, provisional }: Exception): boolean => {
      // A file cannot supply a row that the provider was asked for and did not have.
      const own = (byRecord.get(recordId) ?? []).filter(
        (row) => row.fromApi || cause !== 'not_at_stripe',
      );
      const movements = disputes.get(recordId)?.movements;
      if (movements) {
        const lacking = movements.filter(({ id }) => !own.some((row) => row.id === id));
        const isBooked = own.some(({ id }) => subject === missingSubject('dispute', id));
        return isBooked || lacking.length === 0;
      }
      if (own.length === 0) return hasFailed(refunds.get(recordId));
      return own.some(
        (row) =>
          subject === missingSubject(row.category, recordId) && (provisional || !isExported(row)),
      );
    };
    const scope = { column: 'id', ids: exceptions.map(({ id }) => id) } as const;
    await this.bookkeeper.record(books, { findings: [], scope, covers: hasEnded });
  }

  /** Its source is a refund that the provider made by itself, or else the charge. */
  private async reversalOf(account: string, chargeId: string, near: Date): Promise<Reading[]> {
    const refundIds = await this.provider.readIfOffered(account, (api) =>
      api.listRefundIds?.(chargeId),
    );
    for (const sourceId of [...(refundIds ?? []), chargeId]) {
      const readings = await this.provider.ofSource(account, sourceId, near);
      const reversals = readings.filter(({ category }) => category === CAPTURE_REVERSAL);
      if (reversals.length > 0) return reversals;
    }
    return [];
  }

  private async lookUp(
    account: string,
    actor: Actor,
    posting: UnconfirmedPosting,
    { isFresh, listedUntil }: { isFresh?: boolean; listedUntil: Date | null },
  ): Promise<Cause | undefined> {
    const { category, record, postedAt, rowId } = posting;
    const { sourceId } = record;
    if (sourceId === null) return 'not_at_stripe';
    const readings = await this.provider.ofSource(account, sourceId, postedAt);
    await this.bookkeeper.bookUncounted(account, actor, readings);
    const isBooked = readings.some((row) => (rowId ? row.id === rowId : row.category === category));
    if (isBooked) return undefined;
    const wasChargeback = readings.some((row) => row.category === 'dispute');
    if ((readings.length === 0 || wasChargeback) && hasFailed(record)) return undefined;
    if (record.status === 'processing') return 'not_booked_yet';
    if (listedUntil && record.type === 'refund') {
      const changedAt = await this.provider.readIfOffered(account, (api) =>
        api.readRefundChangedAt?.(sourceId),
      );
      if (changedAt && changedAt >= listedUntil) return 'not_booked_yet';
    }
    if (!isFresh || category !== 'charge') return 'not_at_stripe';
    if (await this.provider.readIfOffered(account, (api) => api.isAwaitingEntry?.(sourceId)))
      return 'not_booked_yet';
    // It may have been booked between the two questions.
    return this.lookUp(account, actor, posting, { listedUntil });
  }

  private async *unconfirmed(span: Span, source: Source): AsyncGenerator<UnconfirmedPosting[]> {
    const { account, from, until } = span;
    for (const [category, kind] of SHOPPER_CATEGORIES) {
      if (!kind.movement || (source === 'payments_export' && category !== 'charge')) continue;
      const pageAfter = (last = { id: '', postedAt: from }): Promise<(typeof last)[]> =>
        this.database.query(
          unconfirmedPostings(account, kind, source),
          [account, kind.movement, last.postedAt, until, last.postedAt, last.id, category, from],
          SCAN_DEADLINE_MS,
        );
      for await (const postings of inPages(pageAfter, PAGE_ROWS)) {
        const ids = postings.map(({ id }) => id);
        const records = await this.records.byId(account, kind.record, ids);
        yield postings.flatMap(({ id, postedAt }) => {
          const record = records.get(id);
          return record && !record.movements ? { category, record, postedAt } : [];
        });
      }
    }
    if (source !== 'payments_export') yield* this.unconfirmedMovements(span, source);
  }

  /** A dispute's movements bear the ids and the times of their rows, which its postings may not. */
  private async *unconfirmedMovements(
    { account, from, until }: Span,
    source: Source,
  ): AsyncGenerator<UnconfirmedPosting[]> {
    type Movement = Pick<DisputeMovement, 'id' | 'disputeId' | 'amount' | 'createdAt'>;
    const unconfirmed = await this.database.query<Movement>(
      `SELECT id, dispute_id disputeId, amount, created_at createdAt FROM dispute_movements m
       WHERE account = ? AND created_at >= ? AND created_at < ?
         AND NOT EXISTS (SELECT 1 FROM statement_rows r WHERE r.account = m.account AND r.id = m.id
                         ${source === 'api' ? 'AND r.from_api' : ''})`,
      [account, from, until],
      SCAN_DEADLINE_MS,
    );
    for (let start = 0; start < unconfirmed.length; start += PAGE_ROWS) {
      const movements = unconfirmed.slice(start, start + PAGE_ROWS);
      const ids = movements.map(({ disputeId }) => disputeId);
      const disputes = await this.records.byId(account, 'dispute', ids);
      yield movements.flatMap((movement) => {
        const dispute = disputes.get(movement.disputeId);
        if (!dispute) return [];
        const record = asMovement(dispute, movement);
        return { category: 'dispute', record, postedAt: movement.createdAt, rowId: movement.id };
      });
    }
  }
}

function findingOf({ category, record, rowId }: UnconfirmedPosting, cause: Cause): Finding {
  return ofRecord(record, cause, `${category} ${rowId ?? record.id}`);
}

/** The subject of the exception for a record that lacks its row of this category. */
export function missingSubject(category: string, recordId: string | null): string {
  return subjectOf({ cause: 'not_at_stripe', about: `${category} ${recordId}` });
}

/** A refund can wait for funds or for the customer before it is booked, and fail without ever being. */
function hasFailed(record: OurRecord | undefined): boolean {
  return record?.type === 'refund' && record.status === 'failed';
}

/**
 * A posting is dated when we learned of it, which can be after the provider's date. So a file need
 * only contain the records that were also created within its span.
 */
function unconfirmedPostings(account: string, kind: ShopperCategory, source: Source): string {
  // A charge's posting is named after its payment, which keeps the scan within two indexes.
  const paymentId = kind.movement === 'charge' ? 'p.source_id' : 'p.payment_id';
  const inFile = source === 'file' ? `AND ${isEntryIdSql(account, 'r.id')}` : '';
  const evidence = source === 'api' ? 'AND r.booked_on IS NOT NULL' : inFile;
  // Not EXISTS, for which MariaDB may copy every row of the books into a temporary table, for each page.
  return `
    SELECT p.source_id id, p.posted_at postedAt FROM postings p FORCE INDEX (by_time)
    WHERE p.account = ? AND p.kind = ? AND p.posted_at >= ? AND p.posted_at < ?
      AND (p.posted_at > ? OR p.source_id > ?)
      AND IF((SELECT 1 FROM statement_rows r FORCE INDEX (by_payment)
              WHERE r.payment_id = ${paymentId} AND r.category = ? AND r.record_id = p.source_id
              ${evidence} LIMIT 1),
             FALSE, ${source === 'api' ? 'TRUE' : `(SELECT created_at >= ? FROM ${kind.record}s WHERE id = p.source_id AND account = p.account)`})
    ORDER BY p.posted_at, p.source_id LIMIT ${PAGE_ROWS}`;
}
