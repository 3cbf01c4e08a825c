import { ExactColumn, IntegerColumn, TextColumn, TimeColumn } from '../queries/columns.js';

/** The columns that make a table's unfinished rows a queue. */
export abstract class Queued {
  @ExactColumn({ primary: true }) id!: string;
  /** When the row next needs work; null once it never will. */
  @TimeColumn({ nullable: true }) dueAt!: Date | null;
  @TimeColumn({ nullable: true }) leasedUntil!: Date | null;
  @ExactColumn({ nullable: true }) leaseOwner!: string | null;
  /** Counted when the lease is taken, so a row that kills its worker still backs off. */
  @IntegerColumn() attempts!: number;
  @TextColumn({ nullable: true }) lastError!: string | null;
}

export const UNLEASED = { leasedUntil: null, leaseOwner: null } as const;

/** The queue columns of a new row that any worker may take from `dueAt` on. */
export function queuedFor(dueAt: Date | null): Omit<Queued, 'id'> {
  return { dueAt, ...UNLEASED, attempts: 0, lastError: null };
}
