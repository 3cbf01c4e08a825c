import { after } from '#core';
import { type Layout } from '#providers';
import { byCurrency, type CategoryTotal, type Total } from '../rows/totals.js';
import { Calendar } from '../calendar/calendar.js';
import type { Verdict } from '../verdicts/verdict.js';
import type { OpenDay } from '../verdicts/verdicts.js';
import type {
  BalanceProof,
  PayoutShare,
  Run,
  RunFindings,
  RunPhase,
  RunSource,
} from '../store/run.entity.js';

/** A run as the API and `payonce report --json` show it. */
export interface RunView extends Verdict {
  id: string;
  object: 'run';
  account: string;
  source: RunSource;
  error: string | null;
  window: { from: string; to: string; timezone: string; starts_at: string; ends_at: string } | null;
  payout_id: string | null;
  file: { name: string | null; layout: Layout; sha256: string; bytes: number } | null;
  progress: { phase: RunPhase; rows_read: number; rows_checked: number };
  provider_rows: number;
  matched: number;
  external: number;
  classified: number;
  unidentified: number;
  unmatched: number;
  timing: number;
  /** What was open when it ended. */
  found: RunFindings['differences'];
  balance: BalanceProof | null;
  totals: Omit<Total, 'rows'>[];
  totals_by_category: CategoryTotal[];
  external_totals: Total[];
  exchange_differences: RunFindings['exchangeDifferences'];
  payouts: PayoutShare[];
  notes: string[];
  started_by: string;
  started_at: string;
  finished_at: string | null;
  retry_at: string | null;
}

export interface RunDetail extends RunView {
  open_elsewhere: OpenDay[];
}

export function runView(run: Run, verdict: Verdict): RunView {
  const { file, findings } = run;
  const { categories = [], results, external = [] } = findings ?? {};
  return {
    id: run.id,
    object: 'run',
    account: run.account,
    source: run.source,
    ...verdict,
    error: run.status === 'incomplete' ? run.lastError : null,
    window: windowOf(run),
    payout_id: run.payoutId,
    file: file && { name: file.name, layout: file.layout, sha256: file.sha256, bytes: file.bytes },
    progress: { phase: run.phase, rows_read: run.rowsRead, rows_checked: run.rowsChecked },
    provider_rows: categories.reduce((sum, { rows }) => sum + rows, 0),
    matched: results?.matched ?? 0,
    external: results?.external ?? 0,
    classified: results?.classified ?? 0,
    unidentified: results?.unidentified ?? 0,
    unmatched: (results?.difference ?? 0) + (results?.waiting ?? 0),
    timing: findings?.timing ?? 0,
    found: findings?.differences ?? {},
    balance: findings?.balance ?? null,
    totals: byCurrency(categories).map(({ currency, gross, fee, net }) => ({
      currency,
      gross,
      fee,
      net,
    })),
    totals_by_category: categories,
    external_totals: byCurrency(external),
    exchange_differences: findings?.exchangeDifferences ?? [],
    payouts: findings?.payouts ?? [],
    notes: findings?.notes ?? [],
    started_by: run.startedBy,
    started_at: run.startedAt.toISOString(),
    finished_at: run.finishedAt?.toISOString() ?? null,
    retry_at: (run.status === 'incomplete' && run.dueAt?.toISOString()) || null,
  };
}

function windowOf({ fromAt, untilAt, timezone }: Run): RunView['window'] {
  if (!fromAt || !untilAt) return null;
  const calendar = new Calendar(timezone);
  return {
    from: calendar.dayOf(fromAt),
    to: calendar.dayOf(after(untilAt, -1)),
    timezone,
    starts_at: fromAt.toISOString(),
    ends_at: untilAt.toISOString(),
  };
}
