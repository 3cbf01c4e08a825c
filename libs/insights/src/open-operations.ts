import { Injectable } from '@nestjs/common';
import { after, Clock, DAY_MS, HOUR_MS, MINUTE_MS } from '#core';
import { Database } from '#db';
import { withTextTimes } from './text-times.js';

export const AGE_BANDS = ['under_a_minute', 'under_an_hour', 'under_a_day', 'older'] as const;
export const WAITS = ['stripe', 'shopper', 'bank', 'capture'] as const;
const OLDEST_SHOWN = 5;

// The queue holds only unfinished work, so this reads none of the history.
const OPEN = `
  SELECT o.id, o.kind, o.created_at, o.last_error, COALESCE(p.id, r.payment_id) payment_id,
    COALESCE(p.amount, r.amount) amount, COALESCE(p.currency, r.currency) currency,
    CASE
      WHEN COALESCE(p.status, r.status) = 'processing' THEN 'bank'
      WHEN p.action IS NOT NULL OR p.closing IS NOT NULL THEN 'stripe'
      WHEN p.status IN ('requires_payment_method', 'requires_action') THEN 'shopper'
      WHEN p.status = 'requires_capture' THEN 'capture'
      ELSE 'stripe'
    END waits_on
  FROM operations o FORCE INDEX (by_due_time)
  LEFT JOIN payments p ON p.id = o.subject_id
  LEFT JOIN refunds r ON r.id = o.subject_id
  WHERE o.due_at IS NOT NULL AND COALESCE(p.account, r.account) = ?`;

export interface OpenCount {
  waits_on: (typeof WAITS)[number];
  age: (typeof AGE_BANDS)[number];
  count: number;
}

export interface UnclearOperation {
  id: string;
  kind: string;
  payment_id: string;
  amount: number;
  currency: string;
  last_error: string | null;
  created_at: string;
}

/** The operations that have no final outcome yet, and what each waits on. */
@Injectable()
export class OpenOperations {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  countByAge(account: string): Promise<OpenCount[]> {
    const edges = [MINUTE_MS, HOUR_MS, DAY_MS].map((ageMs) => after(this.clock.now(), -ageMs));
    return this.database.query(
      `SELECT waits_on, ELT(1 + (created_at <= ?) + (created_at <= ?) + (created_at <= ?), ?) age,
         COUNT(*) count
       FROM (${OPEN}) unfinished GROUP BY waits_on, age`,
      [...edges, AGE_BANDS, account],
    );
  }

  /** Of those whose outcome Stripe has not made clear. */
  async oldestUnclear(account: string): Promise<UnclearOperation[]> {
    const rows = await this.database.query<object>(
      `SELECT id, kind, payment_id, amount, currency, last_error, created_at
       FROM (${OPEN}) unfinished WHERE waits_on = 'stripe' ORDER BY created_at LIMIT ?`,
      [account, OLDEST_SHOWN],
    );
    return rows.map(withTextTimes<UnclearOperation>);
  }
}
