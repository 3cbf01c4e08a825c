import { Injectable } from '@nestjs/common';
import { Clock, CodedError, Settings } from '#core';
import { Database } from '#db';
import { providerOf } from '#providers';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { addDays } from '../calendar/calendar.js';
import { DailyChecks } from '../verdicts/daily-checks.js';
import { HourlySales } from './hourly-sales.js';
import { OpenOperations } from './open-operations.js';
import { withTextTimes } from './text-times.js';
import type { OverviewDto, OverviewFees, OverviewStake } from './overview.dto.js';

const CHECK_DAYS = 14;
const CHART_DAYS = 90;

/** It reads stored sums and open work, so its cost does not grow with the number of payments. */
@Injectable()
export class Overviews {
  constructor(
    private readonly database: Database,
    private readonly checks: DailyChecks,
    private readonly operations: OpenOperations,
    private readonly sales: HourlySales,
    private readonly settings: Settings,
    private readonly calendar: BusinessCalendar,
    private readonly clock: Clock,
  ) {}

  async of(account: string): Promise<OverviewDto> {
    if (!this.settings.accounts.some(({ name }) => name === account)) {
      throw new CodedError(
        'not_found',
        `There is no ${providerOf(account).name} account named ${account}`,
      );
    }
    const today = this.calendar.dayOf(this.clock.now());
    const firstDay = addDays(today, 1 - CHART_DAYS);
    const [checks, open_operations, oldest_unclear, open_exceptions, sales, fees] =
      await Promise.all([
        this.checks.of(account, { from: addDays(today, -CHECK_DAYS), to: addDays(today, -1) }),
        this.operations.countByAge(account),
        this.operations.oldestUnclear(account),
        this.stakes(account),
        this.sales.since(account, firstDay),
        this.fees(account, firstDay),
      ]);
    return { today, checks, open_operations, oldest_unclear, open_exceptions, sales, fees };
  }

  private async stakes(account: string): Promise<OverviewStake[]> {
    const stakes = await this.database.query<object>(
      `SELECT currency, COUNT(*) count, SUM(at_stake) at_stake, MIN(opened_at) oldest_at
       FROM exceptions WHERE account = ? AND status = 'open' GROUP BY currency ORDER BY currency`,
      [account],
    );
    return stakes.map(withTextTimes<OverviewStake>);
  }

  /** What the provider took from each row, and the fees that it bills as rows of their own. */
  private fees(account: string, firstDay: string): Promise<OverviewFees[]> {
    const { categories } = providerOf(account).books;
    const feeCategories = [...categories.keys()].filter((name) => categories.get(name) === 'fee');
    return this.database.query(
      `SELECT day, currency, SUM(fee - IF(category IN (?), gross, 0)) fees FROM statement_days
       WHERE account = ? AND day >= ? GROUP BY day, currency ORDER BY day, currency`,
      [feeCategories, account, firstDay],
    );
  }
}
