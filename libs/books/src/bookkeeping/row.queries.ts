import { Injectable } from '@nestjs/common';
import { type Page, toPage } from '#core';
import { cursorRow, Database, pageClauses } from '#db';
import type { Days } from '../calendar/calendar.js';
import type { AccountPage } from '../sql/account-page.js';
import { Bookkeeper } from './bookkeeper.js';
import { bookOf, DayTotals } from '../rows/day-totals.js';
import { toRowDto, type RowDto } from '../rows/row.dto.js';
import { SCAN_DEADLINE_MS } from '../sql/scan-deadline.js';
import type { CategoryTotal } from '../rows/totals.js';
import type { DayTotalDto } from '../rows/day-total.dto.js';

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
    const [clauses, parameters] = pageClauses(
      [
        ['account = ?', account],
        [IN_PAYOUT, payoutId],
      ],
      {
        column: 'created_at',
        direction: 'ASC',
        after: last && [new Date(last.created_at), last.id],
      },
      limit,
    );
    const rows = await this.bookkeeper.rows.select(
      `FORCE INDEX (by_payout) ${clauses}`,
      parameters,
    );
    return toPage(rows, limit, toRowDto);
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
}
