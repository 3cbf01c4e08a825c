import { Injectable } from '@nestjs/common';
import { after, Clock, DAY_MS, HOUR_MS, MINUTE_MS } from '#core';
import { Database } from '#db';
import { OPEN_OPERATIONS } from '#payments';
import { withTextTimes } from './text-times.js';
import { AGE_BANDS, type OverviewOpenCount, type OverviewOperation } from './overview.dto.js';

const OLDEST_SHOWN = 5;

/** The operations that have no final outcome yet, and what each waits on. */
@Injectable()
export class OpenOperations {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  countByAge(account: string): Promise<OverviewOpenCount[]> {
    const edges = [MINUTE_MS, HOUR_MS, DAY_MS].map((ageMs) => after(this.clock.now(), -ageMs));
    return this.database.query(
      `SELECT waits_on, ELT(1 + (created_at <= ?) + (created_at <= ?) + (created_at <= ?), ?) age,
         COUNT(*) count
       FROM ${OPEN_OPERATIONS} WHERE account = ? GROUP BY waits_on, age`,
      [...edges, AGE_BANDS, account],
    );
  }

  /** The oldest operations whose outcome at the provider is unknown. */
  async oldestUnclear(account: string): Promise<OverviewOperation[]> {
    const rows = await this.database.query<object>(
      `SELECT id, kind, payment_id, amount, currency, last_error, created_at
       FROM ${OPEN_OPERATIONS} WHERE account = ? AND waits_on = 'stripe' ORDER BY created_at LIMIT ?`,
      [account, OLDEST_SHOWN],
    );
    return rows.map(withTextTimes<OverviewOperation>);
  }
}
