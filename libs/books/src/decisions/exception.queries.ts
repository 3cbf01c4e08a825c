import { Injectable } from '@nestjs/common';
import { Clock, CodedError, existing, type Page, toPage } from '#core';
import { cursorRow, Database, pageClauses } from '#db';
import type { AccountPage } from '../sql/account-page.js';
import { bookOf } from '../rows/day-totals.js';
import type { StatementRow } from '../rows/row.entity.js';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { RunStore } from '../store/run.store.js';
import { subjectOfRun, Verdicts } from '../verdicts/verdicts.js';
import type { ExceptionKind } from '../matching/causes.js';
import { exceptionIdsOf, type Subject } from '../exceptions/subject.js';
import type { ExceptionStatus } from '../exceptions/exception.entity.js';
import { ExceptionRegister } from '../exceptions/exception.register.js';
import { ExceptionRows } from './exception.rows.js';
import {
  type ExceptionDetailDto,
  type ExceptionDto,
  toExceptionDto,
  type LinkDto,
  type ExceptionStakeDto,
  toTrailEntryDto,
} from '../exceptions/exception.dto.js';

export const EXCEPTION_SORTS = ['oldest', 'newest', 'largest'] as const;

export interface ExceptionFilter extends AccountPage {
  /** `open`, unless a run or a payment is given. */
  status?: ExceptionStatus;
  kind?: ExceptionKind;
  currency?: string;
  run_id?: string;
  payment_id?: string;
  payout_id?: string;
  day?: string;
  month?: string;
  sort?: (typeof EXCEPTION_SORTS)[number];
}

@Injectable()
export class ExceptionQueries {
  constructor(
    private readonly database: Database,
    private readonly register: ExceptionRegister,
    private readonly rows: ExceptionRows,
    private readonly runs: RunStore,
    private readonly verdicts: Verdicts,
    private readonly calendar: BusinessCalendar,
    private readonly clock: Clock,
  ) {}

  async get(id: string): Promise<ExceptionDetailDto> {
    const exception = existing(await this.register.exceptions.get(id), 'exception');
    const trail = await this.register.trail.select('WHERE exception_id = ? ORDER BY id', [id]);
    const { bookable, linked, actions } = await this.rows.of(exception);
    return {
      ...toExceptionDto(exception, this.clock.now(), this.calendar),
      actions,
      book: bookable ? bookOf(bookable) : null,
      link: linked ? await this.linkOf(linked) : null,
      trail: trail.map(toTrailEntryDto),
    };
  }

  async list(filter: ExceptionFilter): Promise<Page<ExceptionDto>> {
    const { sort = 'oldest', limit, run_id, payment_id } = filter;
    const last = await cursorRow(filter.starting_after, (id) => this.register.exceptions.get(id));
    const subject = await this.subjectOf(filter);
    const [ids, ...parameters] = subject ? exceptionIdsOf(subject) : [];
    const clauses = pageClauses(
      [
        ['account = ?', filter.account],
        ['status = ?', filter.status ?? ((run_id ?? payment_id) ? undefined : 'open')],
        ['kind = ?', filter.kind],
        ['currency = ?', filter.currency],
        ['payment_id = ?', payment_id],
        [`id IN (${ids})`, ...parameters],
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
      toExceptionDto(row, now, this.calendar),
    );
  }

  stakes(account: string): Promise<ExceptionStakeDto[]> {
    return this.database.query(
      `SELECT kind, currency, COUNT(*) count, SUM(at_stake) at_stake FROM exceptions
       WHERE account = ? AND status = 'open' GROUP BY kind, currency ORDER BY kind, currency`,
      [account],
    );
  }

  private async subjectOf(filter: ExceptionFilter): Promise<Subject | undefined> {
    const { account, run_id: runId, payout_id: payoutId, day, month } = filter;
    if ([runId, payoutId, day, month].filter(Boolean).length > 1)
      throw new CodedError('invalid_request', 'Give one of run_id, payout_id, day and month');
    if (payoutId) return { account, payoutId };
    if (day) return this.verdicts.subjectOfDay(account, day);
    if (month) return this.verdicts.subjectOfMonth(account, month);
    if (!runId) return undefined;
    const run = await this.runs.table.get(runId);
    return run ? subjectOfRun(run) : { account, runId };
  }

  private async linkOf({ account, id, linkedId }: StatementRow): Promise<LinkDto> {
    const [open] = await this.register.exceptions.select(
      "WHERE row_id = ? AND account = ? AND status = 'open' AND kind <> 'changed'",
      [id, account],
    );
    return { row_id: id, record_id: linkedId ?? '', open_exception_id: open?.id ?? null };
  }
}
