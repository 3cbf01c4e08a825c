import { Injectable } from '@nestjs/common';
import { Database } from '#db';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import type { ExceptionStakeDto } from '../exceptions/exception.dto.js';
import {
  type ListedException,
  MAX_LISTED_EXCEPTIONS,
  type OpenExceptions,
} from '../store/snapshot.js';

const OPEN_BEFORE = "FROM exceptions WHERE account = ? AND status = 'open' AND occurred_at < ?";

/** What is still open at a month's end, whichever month it began in. */
@Injectable()
export class PeriodExceptions {
  constructor(
    private readonly database: Database,
    private readonly calendar: BusinessCalendar,
  ) {}

  async openThrough(account: string, lastDay: string): Promise<OpenExceptions> {
    const scope = [account, this.calendar.endOf(lastDay)];
    const totals = await this.database.query<ExceptionStakeDto>(
      `SELECT kind, currency, COUNT(*) count, SUM(at_stake) at_stake ${OPEN_BEFORE}
       GROUP BY kind, currency ORDER BY kind, currency`,
      scope,
    );
    const largest = await this.database.query<Omit<ListedException, 'day'> & { at: Date }>(
      `SELECT id, kind, at_stake, currency, occurred_at at ${OPEN_BEFORE}
       ORDER BY at_stake DESC, id DESC LIMIT ${MAX_LISTED_EXCEPTIONS + 1}`,
      scope,
    );
    const data = largest
      .slice(0, MAX_LISTED_EXCEPTIONS)
      .map(({ at, ...exception }) => ({ ...exception, day: this.calendar.dayOf(at) }));
    return { totals, data, has_more: largest.length > data.length };
  }
}
