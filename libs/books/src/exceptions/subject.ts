import type { Condition } from '#db';
import type { Times } from '../calendar/calendar.js';

/** What a verdict is about. An exception belongs to it if it meets any one of these. */
export interface Subject {
  account: string;
  times?: Times;
  runId?: string;
  payoutId?: string;
  /** A gap in the balance may lie on any day that is still open, whichever day found it. */
  hasEveryGap?: boolean;
  /** The day that takes the rows that came late for closed months. */
  lateRowsOn?: string;
}

const STANDING = ['open', 'accepted'];

/** A query for the ids of the exceptions that concern the subject. Verdicts and lists both use it. */
export function exceptionIdsOf(subject: Subject): Condition {
  const { account, times, runId, payoutId, hasEveryGap, lateRowsOn } = subject;
  const parts: Condition[] = [];
  const add = (statuses: string[], condition: string, ...values: unknown[]): unknown =>
    parts.push([
      `SELECT id FROM exceptions e WHERE account = ? AND status IN (?) AND ${condition}`,
      account,
      statuses,
      ...values,
    ]);
  if (times) {
    add(STANDING, 'occurred_at >= ? AND occurred_at < ?', times.from, times.until);
    // No later balance is proved while a gap is open.
    add(['open'], "kind = 'balance' AND (? OR occurred_at < ?)", !!hasEveryGap, times.until);
  }
  if (lateRowsOn) add(STANDING, hasRowWith('booked_on'), lateRowsOn);
  if (runId) parts.push(['SELECT id FROM run_exceptions WHERE run_id = ?', runId]);
  if (payoutId) add(STANDING, `(record_id = ? OR ${hasRowWith('payout_id')})`, payoutId, payoutId);
  return [
    `SELECT id FROM (${parts.map(([sql]) => sql).join(' UNION ')}) concerning`,
    ...parts.flatMap(([, ...values]) => values),
  ];
}

function hasRowWith(column: 'booked_on' | 'payout_id'): string {
  return `EXISTS (SELECT 1 FROM statement_rows r
    WHERE r.account = e.account AND r.id = e.row_id AND r.${column} = ?)`;
}
