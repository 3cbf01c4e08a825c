import { Injectable } from '@nestjs/common';
import { Database, type Table } from '#db';
import { addMonths, monthOf } from '../calendar.js';
import { ClosedPeriod } from './period.entity.js';

export type Closure = Pick<ClosedPeriod, 'month' | 'openingSource'>;

export interface OpenDays {
  /** Empty, and so before every day, while no month is closed. */
  firstOpenDay: string;
  /** The day that takes a day's late items: itself, or the first open day. */
  openDay: (day: string) => string;
}

/** An account's closed months, which are one unbroken run. */
@Injectable()
export class ClosedPeriods {
  readonly table: Table<ClosedPeriod>;

  constructor(private readonly database: Database) {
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
  seals(account: string): Promise<Omit<ClosedPeriod, 'snapshot'>[]> {
    const select = this.table.selecting([
      'account',
      'month',
      'openingSource',
      'sha256',
      'shownSha256',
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
    if (!first || !last) return { firstOpenDay: '', openDay: (day) => day };
    const firstOpenDay = `${addMonths(last.month, 1)}-01`;
    // An opening balance from Stripe or from finance already holds all that came before it.
    const isInOpening = (day: string): boolean =>
      first.openingSource !== 'known_rows' && monthOf(day) < first.month;
    const openDay = (day: string): string =>
      day >= firstOpenDay || isInOpening(day) ? day : firstOpenDay;
    return { firstOpenDay, openDay };
  }
}
