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
import type { StatementRow } from '../rows/row.entity.js';

const PAGE_ROWS = 1_000;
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

  /** Oldest first, without the payout's own row. */
  async ofPayout(
    payoutId: string,
    { account, limit, starting_after }: AccountPage,
  ): Promise<Page<RowDto>> {
    const last = await cursorRow(
      starting_after,
      async (id) => (await this.bookkeeper.byId(account, [id]))[0],
    );
    const where: Condition = [`account = ? AND ${IN_PAYOUT}`, account, payoutId];
    return toPage(await this.page('by_payout', where, limit, last), limit, toRowDto);
  }

  /** Oldest first within each day, a page at a time. */
  async *ofDays(account: string, days: Days): AsyncGenerator<RowDto[]> {
    for (const day of new Set((await this.dayTotals.of(account, days)).map((total) => total.day))) {
      const where: Condition = ['account = ? AND booked_on = ?', account, day];
      const pages = inPages<StatementRow>((last) => this.page('by_day', where, PAGE_ROWS, last));
      for await (const rows of pages) yield rows.map(toRowDto);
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

  private page(
    index: string,
    where: Condition,
    limit: number,
    last?: StatementRow,
  ): Promise<StatementRow[]> {
    const after = last && ([last.createdAt, last.id] as [Date, string]);
    const [sql, values] = pageClauses(
      [where],
      { column: 'created_at', direction: 'ASC', after },
      limit,
    );
    return this.bookkeeper.rows.select(`FORCE INDEX (${index}) ${sql}`, values);
  }
}
