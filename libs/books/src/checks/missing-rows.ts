import { Injectable } from '@nestjs/common';
import { Clock } from '#core';
import { Database } from '#db';
import type { DisputeMovement } from '#payments';
import { providerOf } from '#providers';
import type { Cause } from '../matching/causes.js';
import type { Exception } from '../exceptions/exception.entity.js';
import { ExceptionRegister, type Occasion, subjectOf } from '../exceptions/exception.register.js';
import { type Finding, ofRecord } from '../matching/finding.js';
import { Bookkeeper, type OpenBooks } from '../bookkeeping/bookkeeper.js';
import { SHOPPER_CATEGORIES, type ShopperCategory } from '../rows/categories.js';
import { isEntryIdSql, isExported, type StatementRow } from '../rows/row.entity.js';
import { DisputeReview } from './dispute-review.js';
import { asMovement, type OurRecord, OurRecords } from '../matching/our-records.js';
import { SCAN_DEADLINE_MS } from '../sql/scan-deadline.js';
import { ProviderBooks } from '../bookkeeping/provider-books.js';

const PAGE_ROWS = 200;
// In the last hour of a busy account thousands of charges may be waiting; a later run asks of the rest.
const MAX_FRESH_LOOKUPS = 100;

export interface Span {
  account: string;
  from: Date;
  /** Left out. */
  until: Date;
}

/** What a file can be held to. */
export interface FileReach {
  categories: string[];
  /** Stripe's reports can be for one currency. Absent if this one is for all. */
  currencies?: Set<string>;
  isPaymentsExport: boolean;
}

/** Money that we posted, with no row of Stripe's to show for it. */
interface Suspect {
  category: string;
  record: OurRecord;
  postedAt: Date;
  /** The row that a dispute's movement was posted from. */
  rowId?: string;
}

/** Matching the other way: from our postings to Stripe's rows. */
@Injectable()
export class MissingRows {
  constructor(
    private readonly database: Database,
    private readonly records: OurRecords,
    private readonly bookkeeper: Bookkeeper,
    private readonly register: ExceptionRegister,
    private readonly provider: ProviderBooks,
    private readonly disputes: DisputeReview,
    private readonly clock: Clock,
  ) {}

  /** Asks Stripe for each before calling it missing, and gives the number found beyond the span. */
  async atProvider(span: Span, occasion: Occasion): Promise<number> {
    const { account } = span;
    const { bookingLagMs } = providerOf(account).books;
    let [straddling, freshLookups] = [0, 0];
    for await (const suspects of this.suspects(span, [...SHOPPER_CATEGORIES.keys()])) {
      const missing: [Suspect, Cause][] = [];
      for (const suspect of suspects) {
        const isFresh = this.clock.now().getTime() - suspect.postedAt.getTime() < bookingLagMs;
        const isPutOff = isFresh && ++freshLookups > MAX_FRESH_LOOKUPS;
        const cause = isPutOff
          ? 'not_booked_yet'
          : await this.lookUp(account, occasion, suspect, isFresh);
        if (cause) missing.push([suspect, cause]);
        else straddling++;
      }
      await this.raise(account, occasion, missing, false);
    }
    return straddling;
  }

  /**
   * Asks for what no event and no later day's run would: the row of a refund that was pending long
   * after its day was run, and the movement behind a dispute's further row.
   */
  async afterWaiting(account: string, occasion: Occasion): Promise<void> {
    await this.disputes.catchUp(account, occasion);
    for await (const waits of this.register.live(account, "cause = 'not_booked_yet'")) {
      const ids = waits.flatMap(({ recordId }) => recordId ?? []);
      const refunds = await this.records.byId(account, 'refund', ids);
      const missing: [Suspect, Cause][] = [];
      for (const id of ids) {
        const record = refunds.get('refund', id);
        if (record?.status !== 'succeeded' || !record.postedAt) continue;
        const suspect = { category: 'refund', record, postedAt: record.postedAt };
        const cause = await this.lookUp(account, occasion, suspect, false);
        if (cause) missing.push([suspect, cause]);
      }
      await this.raise(account, occasion, missing, false);
    }
  }

  /** Gives the number that the file cannot be held to. */
  async inFile(span: Span, occasion: Occasion, reach: FileReach): Promise<number> {
    let beyondReach = 0;
    for await (const suspects of this.suspects(span, reach.categories, reach)) {
      const missing = suspects.filter(
        ({ record }) => reach.currencies?.has(record.currency) ?? true,
      );
      beyondReach += suspects.length - missing.length;
      const causes = missing.map((suspect): [Suspect, Cause] => [
        suspect,
        suspect.record.status === 'processing' ? 'not_booked_yet' : 'not_in_file',
      ]);
      await this.raise(span.account, occasion, causes, reach.isPaymentsExport);
    }
    return beyondReach;
  }

  async hasCharges({ account, from, until }: Span): Promise<boolean> {
    const sql = `SELECT 1 FROM postings FORCE INDEX (by_time)
      WHERE account = ? AND kind = 'charge' AND posted_at >= ? AND posted_at < ? LIMIT 1`;
    return (await this.database.query(sql, [account, from, until])).length > 0;
  }

  /** What is missing once this row no longer answers for its record. */
  async without({ id, account, category, recordId }: StatementRow): Promise<Finding[]> {
    const kind = SHOPPER_CATEGORIES.get(category);
    if (!kind?.movement || recordId === null) return [];
    const record = (await this.records.byId(account, kind.record, [recordId])).get(
      kind.record,
      recordId,
    );
    const movement = record?.movements?.find((one) => one.id === id);
    if (record && movement)
      return [ofRecord(asMovement(record, movement), 'not_at_stripe', `dispute ${id}`)];
    const postedAt = kind.movement.endsWith('_reversal') ? record?.reversedAt : record?.postedAt;
    return record && postedAt ? [ofRecord(record, 'not_at_stripe', `${category} ${recordId}`)] : [];
  }

  /** Resolves those of these exceptions whose row has come since, or never will. */
  async clear(books: OpenBooks, exceptions: Exception[]): Promise<void> {
    const rows = await this.bookkeeper.ofPayments(exceptions.map(({ paymentId }) => paymentId));
    const recordIds = exceptions.flatMap(({ recordId }) => recordId ?? []);
    const refunds = await this.records.byId(books.account, 'refund', recordIds);
    const disputes = await this.records.byId(books.account, 'dispute', recordIds);
    const byRecord = new Map<string | null, StatementRow[]>();
    for (const row of rows)
      byRecord.set(row.recordId, [...(byRecord.get(row.recordId) ?? []), row]);
    const hasEnded = ({ recordId, subject, cause, provisional }: Exception): boolean => {
      // A file cannot supply a row that Stripe was asked for and did not have.
      const own = (byRecord.get(recordId) ?? []).filter(
        (row) => row.fromApi || cause !== 'not_at_stripe',
      );
      const movements = disputes.get('dispute', recordId)?.movements;
      if (movements) {
        const lacking = movements.filter(({ id }) => !own.some((row) => row.id === id));
        const isBooked = own.some(({ id }) => subject === missingSubject('dispute', id));
        return isBooked || lacking.length === 0;
      }
      if (own.length === 0) return hasFailed(refunds.get('refund', recordId));
      return own.some(
        (row) =>
          subject === missingSubject(row.category, recordId) && (provisional || !isExported(row)),
      );
    };
    const scope = { column: 'id', ids: exceptions.map(({ id }) => id) } as const;
    await this.bookkeeper.record(books, { findings: [], scope, covers: hasEnded });
  }

  private async lookUp(
    account: string,
    occasion: Occasion,
    { category, record, rowId }: Suspect,
    isFresh: boolean,
  ): Promise<Cause | undefined> {
    const { sourceId } = record;
    if (sourceId === null) return 'not_at_stripe';
    const readings = await this.provider.ofSource(account, sourceId);
    await this.bookkeeper.bookAside(account, occasion, readings);
    const isBooked = readings.some((row) => (rowId ? row.id === rowId : row.category === category));
    if (isBooked) return undefined;
    if (readings.length === 0 && hasFailed(record)) return undefined;
    if (record.status === 'processing') return 'not_booked_yet';
    if (!isFresh || category !== 'charge') return 'not_at_stripe';
    if (await this.provider.isAwaitingRow(account, sourceId)) return 'not_booked_yet';
    // It may have been booked between the two questions.
    return this.lookUp(account, occasion, { category, record, postedAt: new Date(0) }, false);
  }

  private async raise(
    account: string,
    occasion: Occasion,
    missing: [Suspect, Cause][],
    provisional: boolean,
  ): Promise<void> {
    if (missing.length === 0) return;
    const findings = missing.map(([{ category, record, rowId }, cause]) => ({
      ...ofRecord(record, cause, `${category} ${rowId ?? record.id}`),
      provisional,
    }));
    await this.bookkeeper.write(account, occasion, (books) =>
      this.bookkeeper.record(books, { findings }),
    );
  }

  private async *suspects(
    span: Span,
    categories: string[],
    file?: FileReach,
  ): AsyncGenerator<Suspect[]> {
    for (const [category, kind] of SHOPPER_CATEGORIES) {
      if (kind.movement === null || !categories.includes(category)) continue;
      const sql = unconfirmedPostings(span.account, kind, file);
      for (let last = { id: '', postedAt: span.from }; ;) {
        const { account, until, from } = span;
        const postings = await this.database.query<typeof last>(
          sql,
          [account, kind.movement, last.postedAt, until, last.postedAt, last.id, category, from],
          SCAN_DEADLINE_MS,
        );
        const records = await this.records.byId(
          account,
          kind.record,
          postings.map(({ id }) => id),
        );
        yield postings.flatMap(({ id, postedAt }) => {
          const record = records.get(kind.record, id);
          return record && !record.movements ? { category, record, postedAt } : [];
        });
        const end = postings[PAGE_ROWS - 1];
        if (!end) break;
        last = end;
      }
    }
    if (categories.includes('dispute')) yield* this.disputeSuspects(span, file);
  }

  /** A dispute's movements bear the ids and the times of their rows, which its postings may not. */
  private async *disputeSuspects(
    { account, from, until }: Span,
    file?: FileReach,
  ): AsyncGenerator<Suspect[]> {
    const unconfirmed = await this.database.query<
      Pick<DisputeMovement, 'id' | 'disputeId' | 'amount' | 'createdAt'>
    >(
      `SELECT id, dispute_id disputeId, amount, created_at createdAt FROM dispute_movements m
       WHERE account = ? AND created_at >= ? AND created_at < ?
         AND NOT EXISTS (SELECT 1 FROM statement_rows r WHERE r.account = m.account AND r.id = m.id
                         ${file ? '' : 'AND r.from_api'})`,
      [account, from, until],
      SCAN_DEADLINE_MS,
    );
    for (let start = 0; start < unconfirmed.length; start += PAGE_ROWS) {
      const movements = unconfirmed.slice(start, start + PAGE_ROWS);
      const ids = movements.map(({ disputeId }) => disputeId);
      const disputes = await this.records.byId(account, 'dispute', ids);
      yield movements.flatMap((movement) => {
        const dispute = disputes.get('dispute', movement.disputeId);
        if (!dispute) return [];
        const record = asMovement(dispute, movement);
        return { category: 'dispute', record, postedAt: movement.createdAt, rowId: movement.id };
      });
    }
  }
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
 * A posting is dated when we learned of it, which can be after Stripe's date. A file is therefore
 * held only to records that also began within its span.
 */
function unconfirmedPostings(
  account: string,
  { record, movement }: ShopperCategory,
  file?: FileReach,
): string {
  // A charge's posting is named after its payment, which keeps the scan within two indexes.
  const paymentId = movement === 'charge' ? 'p.source_id' : 'p.payment_id';
  const inFile = file?.isPaymentsExport ? '' : `AND ${isEntryIdSql(account, 'r.id')}`;
  const evidence = file ? inFile : 'AND r.booked_on IS NOT NULL';
  return `
    SELECT p.source_id id, p.posted_at postedAt FROM postings p FORCE INDEX (by_time)
    WHERE p.account = ? AND p.kind = ? AND p.posted_at >= ? AND p.posted_at < ?
      AND (p.posted_at > ? OR p.source_id > ?)
      AND IF(EXISTS (SELECT 1 FROM statement_rows r FORCE INDEX (by_payment)
                     WHERE r.payment_id = ${paymentId} AND r.category = ? AND r.record_id = p.source_id
                     ${evidence}),
             FALSE, ${file ? `(SELECT created_at >= ? FROM ${record}s WHERE id = p.source_id)` : 'TRUE'})
    ORDER BY p.posted_at, p.source_id LIMIT ${PAGE_ROWS}`;
}
