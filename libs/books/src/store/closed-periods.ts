import { Injectable } from '@nestjs/common';
import { Database, type Table } from '#db';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { addDays, addMonths, Calendar } from '../calendar/calendar.js';
import { ClosedPeriod } from './period.entity.js';

export type Closure = Pick<ClosedPeriod, 'month' | 'openingSource'>;

export interface OpenDays {
  /** Empty, and so before every day, while no month is closed. */
  firstOpenDay: string;
  /** The day that takes a day's late items: itself, or the first open day. */
  openDay: (day: string) => string;
  /** The day that takes a row created at this time. */
  dayFor: (createdAt: Date) => string;
}

/** An account's closed months, which are consecutive. */
@Injectable()
export class ClosedPeriods {
  readonly table: Table<ClosedPeriod>;

  constructor(
    private readonly database: Database,
    private readonly calendar: BusinessCalendar,
  ) {
    this.table = database.table(ClosedPeriod);
  }

  async get(account: string, month: string): Promise<ClosedPeriod | undefined> {
    return (await this.table.select('WHERE account = ? AND month = ?', [account, month]))[0];
  }

  /** Oldest first. */
  months(account: string): Promise<Closure[]> {
    return this.database.query(
      'SELECT month, opening_source openingSource FROM closed_periods WHERE account = ? ORDER BY month',
      [account],
    );
  }

  /** Oldest first, without their figures. */
  headers(account: string): Promise<Omit<ClosedPeriod, 'snapshot'>[]> {
    const select = this.table.selecting([
      'account',
      'month',
      'openingSource',
      'sha256',
      'previousChainSha256',
      'chainSha256',
      'closedBy',
      'closedAt',
    ]);
    return select('WHERE account = ? ORDER BY month', [account]);
  }

  /** By month, the time zone that each was closed in. */
  async zones(account: string): Promise<Map<string, string>> {
    const months = await this.database.query<{ month: string; zone: string }>(
      `SELECT month, JSON_UNQUOTE(JSON_EXTRACT(snapshot, '$.timezone')) zone FROM closed_periods
       WHERE account = ?`,
      [account],
    );
    return new Map(months.map(({ month, zone }) => [month, zone]));
  }

  async openDays(account: string): Promise<OpenDays> {
    const closed = await this.months(account);
    const [first, last] = [closed[0], closed.at(-1)];
    const dayOf = (createdAt: Date): string => this.calendar.dayOf(createdAt);
    if (!first || !last) return { firstOpenDay: '', openDay: (day) => day, dayFor: dayOf };
    const firstOpenDay = `${addMonths(last.month, 1)}-01`;
    // An opening balance from the provider or from finance already holds all that came before it.
    const opening = await this.openingOf(account, first);
    const openDay = (day: string): string =>
      day >= firstOpenDay || (opening && day <= opening.lastDay) ? day : firstOpenDay;
    const dayFor = (createdAt: Date): string => {
      const day = dayOf(createdAt);
      if (opening && createdAt < opening.at) return day < opening.lastDay ? day : opening.lastDay;
      return day < firstOpenDay ? firstOpenDay : day;
    };
    return { firstOpenDay, openDay, dayFor };
  }

  /** When the first closed month began, in the time zone that it was closed in, and the day before. */
  private async openingOf(
    account: string,
    { month, openingSource }: Closure,
  ): Promise<{ at: Date; lastDay: string } | undefined> {
    const closed = openingSource === 'known_rows' ? undefined : await this.get(account, month);
    const day = `${month}-01`;
    return (
      closed && {
        at: new Calendar(closed.snapshot.timezone).startOf(day),
        lastDay: addDays(day, -1),
      }
    );
  }
}
