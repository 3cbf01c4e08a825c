import { Injectable } from '@nestjs/common';
import { after, Clock } from '#core';
import { Database } from '#db';
import { OPEN_OPERATIONS } from '#payments';
import { Bookkeeper, type OpenBooks } from '../bookkeeping/bookkeeper.js';
import { GRACE_MS } from '../matching/matching.js';
import { MissingRows } from './missing-rows.js';
import { OurRecords } from '../matching/our-records.js';
import type { Cause } from '../matching/causes.js';
import type { Exception } from '../exceptions/exception.entity.js';
import { ExceptionRegister, type Actor, subjectOf } from '../exceptions/exception.register.js';
import { type Finding, ofRecord, ofRecovery } from '../matching/finding.js';

const CHUNK_ROWS = 500;

/** An operation that is stuck or flagged. */
interface OperationProblem {
  type: 'payment' | 'refund' | 'recovery';
  id: string;
  cause: Cause;
  note: string | null;
  at: Date;
}

/** Checks exceptions again against our own records, with no call to the provider. */
@Injectable()
export class ExceptionReview {
  constructor(
    private readonly database: Database,
    private readonly register: ExceptionRegister,
    private readonly bookkeeper: Bookkeeper,
    private readonly missing: MissingRows,
    private readonly records: OurRecords,
    private readonly clock: Clock,
  ) {}

  /** Resolves the exceptions that no longer apply, whichever day they belong to. */
  async all(account: string, actor: Actor): Promise<void> {
    for await (const exceptions of this.register.live(
      account,
      "kind NOT IN ('stuck', 'flagged')",
    )) {
      await this.bookkeeper.write(account, actor, (books) => this.some(books, exceptions));
    }
  }

  async some(books: OpenBooks, exceptions: Exception[]): Promise<void> {
    await this.bookkeeper.review(
      books,
      exceptions.flatMap(({ rowId }) => rowId ?? []),
    );
    await this.missing.clear(
      books,
      exceptions.filter(({ kind }) => kind === 'missing_at_stripe'),
    );
  }

  /** Raises what is stuck or flagged, and resolves what no longer is. */
  async operations(account: string, actor: Actor): Promise<void> {
    // First, so that an exception raised meanwhile is not taken for one that has ended.
    const raised: Exception[] = [];
    for await (const page of this.register.live(account, "kind IN ('stuck', 'flagged')"))
      raised.push(...page);
    const problems = await this.problems(account);
    const current = new Set(problems.map(({ cause, id }) => subjectOf({ cause, about: id })));
    const ended = raised.filter(({ subject }) => !current.has(subject)).map(({ id }) => id);

    for (let start = 0; start < Math.max(problems.length, ended.length); start += CHUNK_ROWS) {
      const inspection = {
        findings: await this.findings(account, problems.slice(start, start + CHUNK_ROWS)),
        scope: { column: 'id', ids: ended.slice(start, start + CHUNK_ROWS) } as const,
        isOfRun: () => false,
      };
      await this.bookkeeper.write(account, actor, (books) =>
        this.bookkeeper.record(books, inspection),
      );
    }
  }

  /** Changes whenever something has been flagged or recovered, on any account. */
  async latestFlags(): Promise<string> {
    const [times] = await this.database.query<object>(
      `SELECT (SELECT MAX(flagged_at) FROM payments) payment, (SELECT MAX(flagged_at) FROM refunds) refund,
         (SELECT MAX(finished_at) FROM recoveries) recovery`,
    );
    return JSON.stringify(times);
  }

  private problems(account: string): Promise<OperationProblem[]> {
    const now = this.clock.now();
    return this.database.query(
      `SELECT IF(kind = 'refund', 'refund', 'payment') type, subject_id id,
         CASE WHEN is_with_finance THEN 'refund_unexplained'
              WHEN status = 'processing' AND provider_deadline < ? THEN 'slow_processing'
              ELSE 'no_outcome' END cause,
         last_error note, created_at at
       FROM ${OPEN_OPERATIONS}
       WHERE account = ? AND (is_with_finance OR (status = 'processing' AND provider_deadline < ?)
         OR (created_at < ? AND (status = 'pending' OR has_action)))
       UNION ALL
       SELECT 'payment', id, 'payment_flagged', flag, flagged_at FROM payments FORCE INDEX (by_flag)
       WHERE flagged_at IS NOT NULL AND account = ?
       UNION ALL
       SELECT 'recovery', id, 'database_restored', summary, finished_at FROM recoveries
       WHERE summary IS NOT NULL AND account = ?`,
      [now, account, now, after(now, -GRACE_MS), account, account],
    );
  }

  private async findings(account: string, problems: OperationProblem[]): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const type of ['payment', 'refund'] as const) {
      const typed = problems.filter((problem) => problem.type === type);
      const records = await this.records.byId(
        account,
        type,
        typed.map(({ id }) => id),
      );
      for (const { id, cause, note, at } of typed) {
        const record = records.get(type, id);
        if (record)
          findings.push({ ...ofRecord(record, cause, id, note ?? undefined), occurredAt: at });
      }
    }
    for (const { type, id, note, at } of problems) {
      if (type === 'recovery')
        findings.push(ofRecovery(id, note, at, await this.usualCurrency(account)));
    }
    return findings;
  }

  /** An exception is shown in a currency, even when no amount is at stake. */
  private async usualCurrency(account: string): Promise<string> {
    const [newest] = await this.database.query<{ currency: string }>(
      'SELECT currency FROM payments WHERE account = ? ORDER BY id DESC LIMIT 1',
      [account],
    );
    return newest?.currency ?? 'usd';
  }
}
