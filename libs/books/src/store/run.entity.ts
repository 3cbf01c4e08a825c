import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, JsonColumn, Queued, TextColumn, TimeColumn } from '#db';
import type { RowResult } from '../rows/row.entity.js';
import type { CategoryTotal } from '../rows/totals.js';
import type { Days } from '../calendar/calendar.js';
import type { ExceptionKind } from '../matching/causes.js';
import type { FileFacts } from '../files/statement-file.js';

export const RUN_SOURCES = ['api', 'file', 'payout'] as const;
export const RUN_PHASES = ['reading', 'matching', 'checking', 'done'] as const;

export type RunSource = (typeof RUN_SOURCES)[number];
export type RunPhase = (typeof RUN_PHASES)[number];

/** The rows of one payout that a run read. */
export interface PayoutShare {
  id: string;
  currency: string;
  rows: number;
  net: number;
  /** What was paid, if the run saw that too. */
  amount: number | null;
}

/** Opening + rows against Stripe's own balance, in one currency. */
export interface CurrencyProof {
  currency: string;
  opening: number;
  /** The net of the rows in the books. */
  rows: number;
  /** Stripe's balance, less the rows since. */
  provider: number;
  gap: number;
}

export interface BalanceProof extends Days {
  currencies: CurrencyProof[];
}

/** What a run found, as it stood when the run ended. */
export interface RunFindings {
  categories: CategoryTotal[];
  results: Record<RowResult, number>;
  external: CategoryTotal[];
  exchangeDifferences: { currency: string; amount: number }[];
  payouts: PayoutShare[];
  differences: Partial<Record<ExceptionKind, number>>;
  timing: number;
  balance?: BalanceProof;
  notes: string[];
}

/** One comparison of Stripe's books with ours. It stays in the queue while it can still be finished. */
@Entity('statement_runs')
export class Run extends Queued {
  @ExactColumn() account!: string;
  @ExactColumn() source!: RunSource;
  /** How far it got. Whether it is clean is never stored: see `Verdicts`. */
  @ExactColumn() status!: 'running' | 'complete' | 'incomplete';
  /** Set on the daily run, and unique, so that a day is run once. */
  @ExactColumn({ nullable: true }) scheduledDay!: string | null;
  @TextColumn() startedBy!: string;
  @ExactColumn() timezone!: string;
  @TimeColumn({ nullable: true }) fromAt!: Date | null;
  /** Left out. */
  @TimeColumn({ nullable: true }) untilAt!: Date | null;
  @ExactColumn({ nullable: true }) payoutId!: string | null;
  /** Null until the whole file has been read. */
  @JsonColumn({ nullable: true }) file!: (FileFacts & { name: string | null }) | null;
  @ExactColumn() phase!: RunPhase;
  @IntegerColumn() rowsRead!: number;
  @IntegerColumn() rowsChecked!: number;
  @JsonColumn({ nullable: true }) findings!: RunFindings | null;
  /** The times that it set against Stripe's balance, which can reach beyond its own days. */
  @TimeColumn({ nullable: true }) provedFrom!: Date | null;
  @TimeColumn({ nullable: true }) provedUntil!: Date | null;
  @TimeColumn() startedAt!: Date;
  @TimeColumn({ nullable: true }) finishedAt!: Date | null;
}

/** Version 0.1.0 stored a complete run as `clean` or `differences`. */
export function isComplete({ status }: Pick<Run, 'status'>): boolean {
  return status !== 'running' && status !== 'incomplete';
}
