import type { Lease } from '#db';
import type { Actor } from '../exceptions/exception.register.js';
import type { Placement } from '../rows/readings.js';
import type { Reading, StatementRow } from '../rows/row.entity.js';
import type { CategoryRule } from '../rules/rule.entity.js';
import type { OpenDays } from '../store/closed-periods.js';
import type { Coverage } from '../store/coverage.js';

/** Counts the rows that one attempt at a run reads. */
export interface Pass {
  id: string;
  /** Called for each reading. `isRepeat` if this pass has already read that row. */
  read(reading: Reading, row: StatementRow, isRepeat: boolean): void;
  /** Called with 1 for each result of a row that it read, and with -1 for the result replaced. */
  count(row: StatementRow, sign: 1 | -1): void;
}

/** What a writer has while it holds an account's `BooksLock`. */
export interface OpenBooks extends Placement, OpenDays {
  /** Every write goes through it. */
  lease: Lease;
  actor: Actor;
  ourStart: Date | null;
  rules: CategoryRule[];
  /** Read on first use. */
  coverage: () => Promise<Coverage>;
}
