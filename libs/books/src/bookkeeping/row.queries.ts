import { Injectable } from '@nestjs/common';
import { type Page, toPage } from '#core';
import { cursorRow, Database, pageClauses, type Condition } from '#db';
import type { Days } from '../calendar/calendar.js';
import { type AccountPage, inPages } from '../sql/paging.js';
import { Bookkeeper } from './bookkeeper.js';
import { bookOf, DayTotals } from '../rows/day-totals.js';
import { toRowDto, type RowDto } from '../rows/row.dto.js';
import { SCAN_DEADLINE_MS } from '../sql/statements.js';
import type { CategoryTotal } from '../rows/totals.js';
import type { DayTotalDto } from '../rows/day-total.dto.js';

const EXPORT_PAGE_ROWS = 1_000;
const IN_PAYOUT =
  "payout_id = ? AND from_api AND NOT (category = 'payout' AND source_id <=> payout_id)";

/** What the books hold. */
@Injectable()
export class RowQueries {
  constructor(
    private readonly database: Database,
    private readonly bookkeeper: Bookkeeper,
    private readonly dayTotals: DayTotals,
  ) {}

  async find(account: string, id: string): Promise<RowDto | undefined> {
    return (await this.bookkeeper.byId(account, [id])).map(toRowDto)[0];
  }

  /** Oldest first, without the payout's own row. */
  async ofPayout(
    payoutId: string,
    { account, limit, starting_after }: AccountPage,
  ): Promise<Page<RowDto>> {
    const last = await cursorRow(starting_after, (id) => this.find(account, id));
    const where: Condition = [`account = ? AND ${IN_PAYOUT}`, account, payoutId];
    return toPage(await this.page('by_payout', where, limit, last), limit, (row) => row);
  }

  /** Oldest first within each day, a page at a time. */
  async *ofDays(account: string, days: Days): AsyncGenerator<RowDto[]> {
    for (const day of new Set((await this.dayTotals.of(account, days)).map((total) => total.day))) {
      const where: Condition = ['account = ? AND booked_on = ?', account, day];
      yield* inPages<RowDto>((last) => this.page('by_day', where, EXPORT_PAGE_ROWS, last));
    }
  }

  /** The sums of the rows that `ofPayout` lists. */
  totalsOfPayout(account: string, payoutId: string): Promise<CategoryTotal[]> {
    return this.database.query(
      `SELECT currency, category, COUNT(*) \`rows\`, SUM(gross) gross, SUM(fee) fee, SUM(gross - fee) net
       FROM statement_rows FORCE INDEX (by_payout) WHERE account = ? AND ${IN_PAYOUT}
       GROUP BY currency, category ORDER BY currency, category`,
      [account, payoutId],
      SCAN_DEADLINE_MS,
    );
  }

  async days(account: string, days: Days): Promise<DayTotalDto[]> {
    const totals = await this.dayTotals.of(account, days);
    return totals.map(({ account, exchangeDifference, ...total }) => ({
      ...total,
      book: bookOf({ account, ...total }),
      net: total.gross - total.fee,
      exchange_difference: exchangeDifference,
    }));
  }

  private async page(
    index: string,
    where: Condition,
    limit: number,
    last?: RowDto,
  ): Promise<RowDto[]> {
    const after = last && ([new Date(last.created_at), last.id] as [Date, string]);
    const order = { column: 'created_at', direction: 'ASC', after } as const;
    const [sql, values] = pageClauses([where], order, limit);
    return (await this.bookkeeper.rows.select(`FORCE INDEX (${index}) ${sql}`, values)).map(
      toRowDto,
    );
  }
}
