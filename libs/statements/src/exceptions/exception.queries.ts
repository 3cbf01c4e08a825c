import { Injectable } from '@nestjs/common';
import { Clock, existing, MINUTE_MS, type Page, toPage } from '#core';
import { cursorRow, Database, pageClauses } from '#db';
import type { AccountPage } from '../account-page.js';
import type { ExceptionKind } from './causes.js';
import type { ExceptionStatus } from './exception.entity.js';
import { ExceptionRegister } from './exception.register.js';
import {
  type ExceptionDetail,
  type ExceptionView,
  exceptionView,
  trailView,
} from './exception.view.js';

export const EXCEPTION_SORTS = ['oldest', 'newest', 'largest'] as const;

export interface ExceptionFilter extends AccountPage {
  /** `open`, unless a run or a payment is given. */
  status?: ExceptionStatus;
  kind?: ExceptionKind;
  currency?: string;
  run_id?: string;
  payment_id?: string;
  sort?: (typeof EXCEPTION_SORTS)[number];
}

/** The open exceptions of one kind and currency. */
export interface Stake {
  kind: ExceptionKind;
  currency: string;
  count: number;
  at_stake: number;
}

export interface RunCounts {
  differences: Partial<Record<ExceptionKind, number>>;
  accepted: number;
  waiting: number;
}

@Injectable()
export class ExceptionQueries {
  constructor(
    private readonly database: Database,
    private readonly register: ExceptionRegister,
    private readonly clock: Clock,
  ) {}

  async get(id: string): Promise<ExceptionDetail> {
    const exception = existing(await this.register.exceptions.get(id), 'exception');
    const trail = await this.register.trail.select('WHERE exception_id = ? ORDER BY id', [id]);
    return { ...exceptionView(exception, this.clock.now()), trail: trail.map(trailView) };
  }

  async list(filter: ExceptionFilter): Promise<Page<ExceptionView>> {
    const { sort = 'oldest', limit, run_id, payment_id } = filter;
    const last = await cursorRow(filter.starting_after, (id) => this.register.exceptions.get(id));
    const clauses = pageClauses(
      [
        ['account = ?', filter.account],
        ['status = ?', filter.status ?? ((run_id ?? payment_id) ? undefined : 'open')],
        ['kind = ?', filter.kind],
        ['currency = ?', filter.currency],
        ['payment_id = ?', payment_id],
        ['id IN (SELECT id FROM run_exceptions WHERE run_id = ?)', run_id],
      ],
      {
        column: sort === 'largest' ? 'at_stake' : 'opened_at',
        direction: sort === 'oldest' ? 'ASC' : 'DESC',
        after: last && [sort === 'largest' ? last.atStake : last.openedAt, last.id],
      },
      limit,
    );
    const now = this.clock.now();
    return toPage(await this.register.exceptions.select(...clauses), limit, (row) =>
      exceptionView(row, now),
    );
  }

  stakes(account: string): Promise<Stake[]> {
    return this.database.query(
      `SELECT kind, currency, COUNT(*) count, SUM(at_stake) at_stake FROM exceptions
       WHERE account = ? AND status = 'open' GROUP BY kind, currency ORDER BY kind, currency`,
      [account],
    );
  }

  async countsOfRun(runId: string): Promise<RunCounts> {
    const groups = await this.database.query<{
      kind: ExceptionKind;
      status: ExceptionStatus;
      count: number;
    }>(
      `SELECT kind, status, COUNT(*) count FROM run_exceptions JOIN exceptions USING (id)
       WHERE run_id = ? GROUP BY kind, status ORDER BY kind`,
      [runId],
      5 * MINUTE_MS,
    );
    const counts: RunCounts = { differences: {}, accepted: 0, waiting: 0 };
    for (const { kind, status, count } of groups) {
      if (status === 'open') counts.differences[kind] = count;
      else if (status !== 'resolved') counts[status] += count;
    }
    return counts;
  }
}
