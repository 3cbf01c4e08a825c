import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import { type Layout, LAYOUTS } from '#providers';
import { byCurrency, CategoryTotal, Money, Total } from '../rows/totals.js';
import { Calendar } from '../calendar/calendar.js';
import { Verdict } from '../verdicts/verdict.js';
import {
  type Run,
  RUN_PHASES,
  RUN_SOURCES,
  type RunPhase,
  type RunSource,
} from '../store/run.entity.js';
import {
  BalanceProof,
  ExchangeDifference,
  PayoutShare,
  type RunFindings,
} from '../store/run-findings.js';
import { OpenDayDto } from '../verdicts/open-day.dto.js';

class RunWindow {
  @ApiProperty({ format: 'date' }) from!: string;
  @ApiProperty({ format: 'date', description: 'Included.' }) to!: string;
  @ApiProperty() timezone!: string;
  @ApiProperty({ format: 'date-time' }) starts_at!: string;
  @ApiProperty({ format: 'date-time', description: 'Left out.' }) ends_at!: string;
}

class RunFile {
  @ApiProperty({ type: String, nullable: true }) name!: string | null;
  @ApiProperty({ enum: LAYOUTS }) layout!: Layout;
  @ApiProperty() sha256!: string;
  @ApiProperty({ type: 'integer' }) bytes!: number;
}

class RunProgress {
  @ApiProperty({ enum: RUN_PHASES }) phase!: RunPhase;
  @ApiProperty({ type: 'integer' }) rows_read!: number;
  @ApiProperty({ type: 'integer' }) rows_checked!: number;
}

/** A run as the API and `payonce report --json` show it. */
@ApiSchema({ name: 'Run' })
export class RunDto extends Verdict {
  @ApiProperty() id!: string;
  @ApiProperty({ enum: ['run'] }) object!: 'run';
  @ApiProperty() account!: string;
  @ApiProperty({ enum: RUN_SOURCES }) source!: RunSource;

  @ApiProperty({ type: String, nullable: true, description: 'Why it is incomplete.' })
  error!: string | null;

  @ApiProperty({ type: RunWindow, nullable: true }) window!: RunWindow | null;
  @ApiProperty({ type: String, nullable: true }) payout_id!: string | null;
  @ApiProperty({ type: RunFile, nullable: true }) file!: RunFile | null;
  @ApiProperty() progress!: RunProgress;

  @ApiProperty({
    type: 'integer',
    description: 'The sum of `matched`, `external`, `classified`, `unidentified` and `unmatched`.',
  })
  provider_rows!: number;

  @ApiProperty({ type: 'integer' }) matched!: number;

  @ApiProperty({
    type: 'integer',
    description: "Other systems' rows, and history before our start.",
  })
  external!: number;

  @ApiProperty({ type: 'integer', description: 'Fees, reserves, payouts and the like.' })
  classified!: number;

  @ApiProperty({ type: 'integer', description: 'Rows of a file that does not say what they are.' })
  unidentified!: number;

  @ApiProperty({ type: 'integer', description: 'Rows that have an exception.' }) unmatched!: number;

  @ApiProperty({
    type: 'integer',
    description: 'Items that straddle the cut-off or are still settling.',
  })
  timing!: number;

  @ApiProperty({
    type: Object,
    additionalProperties: { type: 'integer' },
    description: 'Its `differences` when it ended.',
  })
  found!: RunFindings['differences'];

  @ApiProperty({ type: BalanceProof, nullable: true, description: 'Null if it made no day final.' })
  balance!: BalanceProof | null;

  @ApiProperty({ type: [Money] }) totals!: Money[];
  @ApiProperty({ type: [CategoryTotal] }) totals_by_category!: CategoryTotal[];
  @ApiProperty({ type: [Total] }) external_totals!: Total[];
  @ApiProperty({ type: [ExchangeDifference] }) exchange_differences!: ExchangeDifference[];
  @ApiProperty({ type: [PayoutShare] }) payouts!: PayoutShare[];

  @ApiProperty({
    type: [String],
    description: 'What the run could not prove, and anything else to know.',
  })
  notes!: string[];

  @ApiProperty({ description: 'A person, `schedule` or `command`.' }) started_by!: string;
  @ApiProperty({ format: 'date-time' }) started_at!: string;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) finished_at!: string | null;

  @ApiProperty({
    type: String,
    format: 'date-time',
    nullable: true,
    description: 'When an incomplete run resumes by itself.',
  })
  retry_at!: string | null;
}

@ApiSchema({ name: 'RunInContext' })
export class RunDetailDto extends RunDto {
  @ApiProperty({ type: [OpenDayDto], description: 'Open exceptions that do not concern it.' })
  open_elsewhere!: OpenDayDto[];
}

export function toRunDto(run: Run, verdict: Verdict): RunDto {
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
    totals: byCurrency(categories).map(({ rows: _rows, ...money }) => money),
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

function windowOf({ fromAt, untilAt, timezone }: Run): RunDto['window'] {
  if (!fromAt || !untilAt) return null;
  return {
    ...new Calendar(timezone).daysWith({ from: fromAt, until: untilAt }),
    timezone,
    starts_at: fromAt.toISOString(),
    ends_at: untilAt.toISOString(),
  };
}
