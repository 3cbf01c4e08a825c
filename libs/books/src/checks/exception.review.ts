import { Injectable } from '@nestjs/common';
import { EntityManager } from 'typeorm';
import { after, Clock } from '#core';
import { Database } from '#db';
import { OPEN_OPERATIONS, Payment } from '#payments';
import { Bookkeeper } from '../bookkeeping/bookkeeper.js';
import type { OpenBooks } from '../bookkeeping/open-books.js';
import { GRACE_MS } from '../matching/matching.js';
import { MissingRows } from './missing-rows.js';
import { OurRecords } from '../matching/our-records.js';
import type { Cause } from '../matching/causes.js';
import type { Exception } from '../exceptions/exception.entity.js';
import { ExceptionRegister, type Actor, subjectOf } from '../exceptions/exception.register.js';
import { type Finding, ofRecord, ofRecovery } from '../matching/finding.js';

const CHUNK_ROWS = 500;
const IS_OF_OPERATION = "kind IN ('stuck', 'flagged')";

/** An operation that is stuck or flagged. */
interface OperationProblem {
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
    private readonly manager: EntityManager,
    private readonly register: ExceptionRegister,
    private readonly bookkeeper: Bookkeeper,
    private readonly missing: MissingRows,
    private readonly records: OurRecords,
    private readonly clock: Clock,
  ) {}

  /** Resolves the exceptions that no longer apply, whichever day they belong to. */
  async all(account: string, actor: Actor): Promise<void> {
    for await (const exceptions of this.register.live(account, `NOT ${IS_OF_OPERATION}`))
      await this.bookkeeper.write(account, actor, (books) => this.some(books, exceptions));
  }

  async some(books: OpenBooks, exceptions: Exception[]): Promise<void> {
    const rows = exceptions.flatMap(({ rowId }) => (rowId === null ? [] : { id: rowId }));
    await this.bookkeeper.review(books, rows);
    const missing = exceptions.filter(({ kind }) => kind === 'missing_at_stripe');
    await this.missing.clear(books, missing);
  }

  /** Raises what is stuck or flagged, and resolves what no longer is. */
  async operations(account: string, actor: Actor): Promise<void> {
    // First, so that an exception raised meanwhile is not taken for one that has ended.
    const raised: Exception[] = [];
    for await (const page of this.register.live(account, IS_OF_OPERATION)) raised.push(...page);
    const problems = await this.problems(account);
    const current = new Set(problems.map(({ cause, id }) => subjectOf({ cause, about: id })));
    const ended = raised.filter(({ subject }) => !current.has(subject)).map(({ id }) => id);

    for (let start = 0; start < Math.max(problems.length, ended.length); start += CHUNK_ROWS) {
      await this.bookkeeper.raise(account, actor, {
        findings: await this.findings(account, problems.slice(start, start + CHUNK_ROWS)),
        scope: { column: 'id', ids: ended.slice(start, start + CHUNK_ROWS) },
        isOfRun: () => false,
      });
    }
  }

  /** Changes whenever something has been flagged or recovered, on any account. */
  async latestFlags(): Promise<string> {
    const [times] = await this.database.query<object>(
      `SELECT (SELECT MAX(flagged_at) FROM payments) payment, (SELECT MAX(flagged_at) FROM refunds) refund,
         (SELECT MAX(finished_at) FROM recoveries) recovery,
         (SELECT GROUP_CONCAT(id) FROM restore_waits WHERE finished_at IS NULL AND accepted_at IS NULL) waits`,
    );
    return JSON.stringify(times);
  }

  private problems(account: string): Promise<OperationProblem[]> {
    const now = this.clock.now();
    return this.database.query(
      `SELECT subject_id id,
         CASE WHEN is_with_finance THEN 'refund_unexplained'
              WHEN status = 'processing' AND provider_deadline < ? THEN 'slow_processing'
              ELSE 'no_outcome' END cause,
         last_error note, waiting_since at
       FROM ${OPEN_OPERATIONS}
       WHERE account = ? AND (is_with_finance OR (status = 'processing' AND provider_deadline < ?)
         OR (waiting_since < ? AND (status = 'pending' OR has_action)))
       UNION ALL
       SELECT id, 'payment_flagged', flag, flagged_at FROM payments FORCE INDEX (by_flag)
       WHERE flagged_at IS NOT NULL AND account = ?
       UNION ALL
       SELECT id, 'database_restored', summary, finished_at FROM recoveries
       WHERE summary IS NOT NULL AND account = ?
       UNION ALL
       SELECT id, 'payments_held_back', note, started_at FROM restore_waits
       WHERE finished_at IS NULL AND accepted_at IS NULL AND account = ?`,
      [now, account, now, after(now, -GRACE_MS), account, account, account],
    );
  }

  private async findings(account: string, problems: OperationProblem[]): Promise<Finding[]> {
    const ids = problems.map(({ id }) => id);
    const payments = await this.records.byId(account, 'payment', ids);
    const refunds = await this.records.byId(account, 'refund', ids);
    const findings: Finding[] = [];
    for (const { id, cause, note, at } of problems) {
      const record = payments.get(id) ?? refunds.get(id);
      if (record) findings.push({ ...ofRecord(record, cause, id, note), occurredAt: at });
      if (cause !== 'database_restored' && cause !== 'payments_held_back') continue;
      // An exception is shown in a currency, even when no amount is at stake.
      const newest = await this.manager.findOne(Payment, {
        where: { account },
        order: { id: 'DESC' },
      });
      findings.push(ofRecovery(cause, { id, note, at }, newest?.currency ?? 'usd'));
    }
    return findings;
  }
}
