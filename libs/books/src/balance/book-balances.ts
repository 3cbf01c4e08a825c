import { Injectable } from '@nestjs/common';
import { Database, type Table } from '#db';
import { BALANCE_CORRECTION } from '../rows/categories.js';
import { DayTotals } from '../rows/day-totals.js';
import { SCAN_DEADLINE_MS } from '../sql/scan-deadline.js';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { addDays, Calendar, daysOf } from '../calendar/calendar.js';
import { ClosedPeriods } from '../store/closed-periods.js';
import type { ClosedPeriod } from '../store/period.entity.js';
import { type Coverage, Coverages, type Stretch } from '../store/coverage.js';
import { type Amounts, minus, plus } from './amounts.js';
import { OpeningBalance } from './opening-balance.entity.js';

/** What the books say of a stretch of final days. */
export interface BookBalance extends Stretch {
  /** The moment at which the stretch ends. */
  endsAt: Date;
  /** Unknown until Stripe's balance has been read for this stretch. */
  opening: Amounts | undefined;
  rows: Amounts;
}

/** Stripe's balance as the books have it: an opening, and the rows since. */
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

  /** For the stretch around the day. A closed month is carried into the days that follow it. */
  async around(account: string, day: string, coverage: Coverage): Promise<BookBalance> {
    const stretch = coverage.stretchAt(day);
    const month = (await this.closed.months(account)).at(-1)?.month;
    const closed = month === undefined ? undefined : await this.closed.get(account, month);
    if (closed && stretch.from <= firstDayAfter(closed)) return this.after(closed, coverage);
    return {
      ...stretch,
      endsAt: this.calendar.startOf(stretch.until),
      opening: await this.opening(account, stretch),
      rows: await this.rowsOf(account, stretch),
    };
  }

  /** The balance at the start of the day, if its stretch has an opening from Stripe. */
  async startOf(account: string, day: string): Promise<Amounts | undefined> {
    const stretch = (await this.coverages.of(account)).stretchAt(day);
    const opening = await this.opening(account, stretch);
    return opening && plus(opening, await this.dayTotals.net(account, stretch.from, day));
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

  /** Where stretches have joined, the opening that was read first holds for all of them. */
  private async opening(account: string, { from, until }: Stretch): Promise<Amounts | undefined> {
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
    const { until } = coverage.stretchAt(from);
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

  /** A change of time zone can end the stretch on the day of an accepted gap, which still counts. */
  private async rowsOf(account: string, { from, until }: Stretch): Promise<Amounts> {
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
