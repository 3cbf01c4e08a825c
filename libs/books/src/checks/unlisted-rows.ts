import { Injectable } from '@nestjs/common';
import { Database } from '#db';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { addDays } from '../calendar/calendar.js';
import { ExceptionRegister, type Actor } from '../exceptions/exception.register.js';
import { disappearance, type Finding } from '../matching/finding.js';
import { Bookkeeper } from '../bookkeeping/bookkeeper.js';
import type { OpenBooks, Pass } from '../bookkeeping/open-books.js';
import { BALANCE_CORRECTION } from '../rows/categories.js';
import { isEntryIdSql, type Reading, type StatementRow } from '../rows/row.entity.js';
import { MissingRows, type Span } from './missing-rows.js';
import { isFrozen } from '../rows/readings.js';
import { SCAN_DEADLINE_MS } from '../sql/statements.js';
import { ProviderBooks } from '../bookkeeping/provider-books.js';
import { inPages } from '../sql/paging.js';

const PAGE_ROWS = 1_000;
const UNLISTED = 'created_at >= ? AND created_at < ? AND added_at < ? AND NOT (seen_in <=> ?)';

/** Rows that the books hold and that the provider, asked for all of their times, did not list. */
@Injectable()
export class UnlistedRows {
  constructor(
    private readonly database: Database,
    private readonly bookkeeper: Bookkeeper,
    private readonly register: ExceptionRegister,
    private readonly missing: MissingRows,
    private readonly provider: ProviderBooks,
    private readonly calendar: BusinessCalendar,
  ) {}

  /** Removes those that came only from a file, such as another account's, and gives their number. */
  removeUnconfirmed(books: OpenBooks, pass: Pass, span: Span, listedAt: Date): Promise<number> {
    const condition = `${UNLISTED} AND ${isEntryIdSql(span.account, 'id')}`;
    return this.removeAll(books, pass, condition, [span.from, span.until, listedAt, pass.id]);
  }

  /** Takes out the unconfirmed rows of a file that turned out to be another account's. */
  removeRead(books: OpenBooks, pass: Pass): Promise<number> {
    return this.removeAll(books, pass, 'seen_in = ?', [pass.id]);
  }

  /**
   * The ids of those that the provider listed before. Call it before the lock is released, because
   * the next pass overwrites `seen_in`.
   */
  confirmed(books: OpenBooks, pass: Pass, span: Span, listedAt: Date): Promise<string[]> {
    // A closed month keeps the days of the time zone that it was closed in.
    const firstDay = addDays(this.calendar.dayOf(span.from), -1);
    const condition = `${UNLISTED} AND booked_on BETWEEN ? AND ? AND category <> ?`;
    const booked = [firstDay, books.dayFor(span.until), BALANCE_CORRECTION];
    return this.ids(books.account, condition, [
      span.from,
      span.until,
      listedAt,
      pass.id,
      ...booked,
    ]);
  }

  /** Asks the provider for the row by its id, as it may only have been redated. */
  async reread(account: string, actor: Actor, id: string): Promise<void> {
    const reading = await this.provider.row(account, id);
    await this.bookkeeper.write(account, actor, (books) => this.update(books, id, reading));
  }

  /** Books one row as it was read again, or removes it if the provider no longer has it. */
  async update(books: OpenBooks, id: string, reading: Reading | undefined): Promise<void> {
    if (reading) return this.bookkeeper.book(books, [reading]);
    for (const row of await this.bookkeeper.byId(books.account, [id]))
      await this.bookkeeper.remove(books, [row], await this.lossOf(books, row));
  }

  private async lossOf(books: OpenBooks, row: StatementRow): Promise<Finding[]> {
    if (!row.fromApi) return [];
    if (isFrozen(row, books)) return [disappearance(row)];
    const ofRecord = await this.missing.without(row);
    // An unexplained row's exception just resolves when the row is removed.
    const raised = await this.register.select(row.account, 'row_id', [row.id]);
    const wasExplained =
      row.result !== 'difference' || raised.some((one) => one.status === 'accepted');
    return ofRecord.length === 0 && wasExplained ? [disappearance(row)] : ofRecord;
  }

  /** Removes the unconfirmed rows that meet the condition. */
  private async removeAll(
    books: OpenBooks,
    pass: Pass,
    condition: string,
    values: unknown[],
  ): Promise<number> {
    const page = `booked_on IS NULL AND ${condition} LIMIT ${PAGE_ROWS}`;
    let removed = 0;
    for await (const ids of inPages(() => this.ids(books.account, page, values))) {
      await this.bookkeeper.remove(books, await this.bookkeeper.byId(books.account, ids), [], pass);
      removed += ids.length;
    }
    return removed;
  }

  private async ids(account: string, condition: string, values: unknown[]): Promise<string[]> {
    const rows = await this.database.query<{ id: string }>(
      `SELECT id FROM statement_rows FORCE INDEX (by_day) WHERE account = ? AND ${condition}`,
      [account, ...values],
      SCAN_DEADLINE_MS,
    );
    return rows.map(({ id }) => id);
  }
}
