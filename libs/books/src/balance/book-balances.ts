import { Injectable } from '@nestjs/common';
import { Database, type Table } from '#db';
import { BALANCE_CORRECTION } from '../rows/categories.js';
import { DayTotals } from '../rows/day-totals.js';
import { SCAN_DEADLINE_MS } from '../sql/scan-deadline.js';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { addDays, Calendar, daysOf } from '../calendar/calendar.js';
import { ClosedPeriods } from '../store/closed-periods.js';
import type { ClosedPeriod } from '../store/period.entity.js';
import { type Coverage, Coverages, type FinalDays } from '../store/coverage.js';
import { type Amounts, minus, plus } from './amounts.js';
import { OpeningBalance } from './opening-balance.entity.js';

/** The books' balance over a range of final days. */
export interface BookBalance extends FinalDays {
  endsAt: Date;
  /** Undefined until the provider's balance has been read for this range. */
  opening: Amounts | undefined;
  rows: Amounts;
}

/** The provider's balance as the books have it: an opening, and the rows since. */
@Injectable()
export class BookBalances {
  readonly openings: Table<OpeningBalance>;

  constructor(
    private readonly database: Database,
    private readonly closed: ClosedPeriods,
    private readonly coverages: Coverages,
    private readonly dayTotals: DayTotals,
    private readonly calendar: BusinessCalendar,
  ) {
    this.openings = database.table(OpeningBalance);
  }

  /** For the range around the day. After a closed month, the opening is that month's closing. */
  async around(account: string, day: string, coverage: Coverage): Promise<BookBalance> {
    const range = coverage.rangeAt(day);
    const month = (await this.closed.months(account)).at(-1)?.month;
    const closed = month === undefined ? undefined : await this.closed.get(account, month);
    if (closed && range.from <= firstDayAfter(closed)) return this.after(closed, coverage);
    return {
      ...range,
      endsAt: this.calendar.startOf(range.until),
      opening: await this.opening(account, range),
      rows: await this.rowsOf(account, range),
    };
  }

  /** The balance at the start of the day, if its range has an opening from the provider. */
  async startOf(account: string, day: string): Promise<Amounts | undefined> {
    const range = (await this.coverages.of(account)).rangeAt(day);
    const opening = await this.opening(account, range);
    return opening && plus(opening, await this.dayTotals.net(account, range.from, day));
  }

  /** The openings, each carried forward to the next start of a day in another time zone. */
  async openingsIn(account: string, next: Calendar): Promise<OpeningBalance[]> {
    const moved: OpeningBalance[] = [];
    for (const opening of await this.openings.select('WHERE account = ?', [account])) {
      const day = next.firstDayFrom(this.calendar.startOf(opening.day));
      const rows = await this.net(
        account,
        'booked_on BETWEEN ? AND ? AND (created_at < ? OR (category = ? AND booked_on < ?))',
        [opening.day, addDays(opening.day, 1), next.startOf(day), BALANCE_CORRECTION, day],
      );
      const balances = plus(new Map(Object.entries(opening.balances)), rows);
      moved.push({ ...opening, day, balances: Object.fromEntries(balances) });
    }
    return moved;
  }

  /** Where ranges have merged, the opening that was read first holds for all of them. */
  private async opening(account: string, { from, until }: FinalDays): Promise<Amounts | undefined> {
    const [first] = await this.openings.select(
      'WHERE account = ? AND day BETWEEN ? AND ? ORDER BY read_at LIMIT 1',
      [account, from, until],
    );
    if (!first) return undefined;
    const balances = new Map(Object.entries(first.balances));
    return minus(balances, await this.dayTotals.net(account, from, first.day));
  }

  private async after(closed: ClosedPeriod, coverage: Coverage): Promise<BookBalance> {
    const { account, snapshot } = closed;
    const from = firstDayAfter(closed);
    const { until } = coverage.rangeAt(from);
    const opening = new Map(snapshot.balances.map(({ currency, closing }) => [currency, closing]));
    if (until > from) {
      const rows = await this.rowsOf(account, { from, until });
      return { from, until, endsAt: this.calendar.startOf(until), opening, rows };
    }
    // No open day is final yet, but the first one takes what came late for the closed months.
    const endsAt = new Calendar(snapshot.timezone).startOf(from);
    const rows = await this.net(account, 'booked_on = ? AND (created_at < ? OR category = ?)', [
      from,
      endsAt,
      BALANCE_CORRECTION,
    ]);
    return { from, until, endsAt, opening, rows };
  }

  /** A change of time zone can end the range on the day of an accepted gap, which still counts. */
  private async rowsOf(account: string, { from, until }: FinalDays): Promise<Amounts> {
    const totals = await this.dayTotals.of(account, { from: until, to: until });
    return totals
      .filter(({ category }) => category === BALANCE_CORRECTION)
      .reduce(
        (net, { currency, gross }) => plus(net, new Map([[currency, gross]])),
        await this.dayTotals.net(account, from, until),
      );
  }

  private async net(account: string, condition: string, values: unknown[]): Promise<Amounts> {
    const sums = await this.database.query<{ currency: string; net: number }>(
      `SELECT currency, SUM(gross - COALESCE(fee, 0)) net FROM statement_rows FORCE INDEX (by_day)
       WHERE account = ? AND ${condition} GROUP BY currency`,
      [account, ...values],
      SCAN_DEADLINE_MS,
    );
    return new Map(sums.map(({ currency, net }) => [currency, net]));
  }
}

function firstDayAfter({ month }: ClosedPeriod): string {
  return addDays(daysOf(month).to, 1);
}
