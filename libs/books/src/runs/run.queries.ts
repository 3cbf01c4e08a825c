import { Injectable } from '@nestjs/common';
import { CodedError, existing, type Page, toPage } from '#core';
import { cursorRow, Database, pageClauses } from '#db';
import { Bookkeeper } from '../bookkeeping/bookkeeper.js';
import { movedNothing } from '../matching/matching.js';
import type { Reading } from '../rows/row.entity.js';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import type { AccountPage } from '../sql/account-page.js';
import type { VerdictStatus } from '../verdicts/verdict.js';
import { subjectOfRun, Verdicts } from '../verdicts/verdicts.js';
import { type ApiRun, finalUntil } from '../store/coverage.js';
import { type RunRowDto, toRunRowDto } from './run-row.dto.js';
import type { RunSource } from '../store/run.entity.js';
import { RunStore } from '../store/run.store.js';
import { type RunDetailDto, type RunDto, toRunDto } from './run.dto.js';

export interface RunFilter extends AccountPage {
  source?: RunSource;
  status?: VerdictStatus;
  /** Runs against the provider that cover this business day. */
  day?: string;
}

@Injectable()
export class RunQueries {
  constructor(
    private readonly database: Database,
    private readonly store: RunStore,
    private readonly bookkeeper: Bookkeeper,
    private readonly verdicts: Verdicts,
    private readonly calendar: BusinessCalendar,
  ) {}

  async get(id: string): Promise<RunDetailDto> {
    const run = existing(await this.store.table.get(id), 'run');
    return {
      ...toRunDto(run, await this.verdicts.ofRun(run)),
      open_elsewhere: await this.verdicts.openElsewhere(subjectOfRun(run)),
    };
  }

  /** The latest to start comes first. */
  async list(filter: RunFilter): Promise<Page<RunDto>> {
    const { account, source, status, day, limit } = filter;
    const [start, end] = day ? [this.calendar.startOf(day), this.calendar.endOf(day)] : [];
    const isStored = status === 'running' || status === 'incomplete';
    const views: RunDto[] = [];
    let last = await cursorRow(filter.starting_after, (id) => this.store.table.get(id));
    // Whether a run is clean is not stored, so pages are read until enough runs have been found.
    do {
      const runs = await this.store.table.select(
        ...pageClauses(
          [
            ['account = ?', account],
            ['source = ?', source],
            ['status = ?', isStored ? status : undefined],
            ["source = 'api' AND until_at >= ? AND from_at <= ?", end, start],
          ],
          { column: 'started_at', direction: 'DESC', after: last && [last.startedAt, last.id] },
          limit,
        ),
      );
      for (const run of runs) {
        const view = toRunDto(run, await this.verdicts.ofRun(run));
        if (view.status === (status ?? view.status)) views.push(view);
      }
      last = runs[limit];
    } while (last && views.length <= limit);
    return toPage(views, limit, (view) => view);
  }

  /** For each account that has had a final run against the provider, the end of the latest one. */
  async completeUntil(): Promise<{ account: string; until: Date }[]> {
    const runs = await this.database.query<Pick<ApiRun, 'account' | 'untilAt' | 'startedAt'>>(
      `SELECT account, until_at untilAt, started_at startedAt FROM statement_runs
       WHERE source = 'api' AND status NOT IN ('running', 'incomplete') ORDER BY until_at`,
    );
    const final = runs.filter((run) => finalUntil(run) >= run.untilAt);
    const latest = new Map(final.map(({ account, untilAt }) => [account, untilAt]));
    return [...latest].map(([account, until]) => ({ account, until }));
  }

  /** In the order in which the run read them, without the failed attempts of a payments export. */
  async rows(
    id: string,
    { limit, starting_after = '0' }: Omit<AccountPage, 'account'>,
  ): Promise<Page<RunRowDto>> {
    const { account } = existing(await this.store.table.get(id), 'run');
    if (!/^\d{1,12}$/.test(starting_after)) {
      throw new CodedError('invalid_request', 'starting_after is not the id of an item');
    }
    const listed: [place: number, reading: Reading][] = [];
    for (let place = Number(starting_after); listed.length <= limit;) {
      const more = await this.store.readingsAfter(id, place);
      if (more.length === 0) break;
      for (const reading of more) {
        place++;
        const isCounted = !movedNothing({ ...reading, account, fromApi: reading.origin === 'api' });
        if (isCounted && listed.length <= limit) listed.push([place, reading]);
      }
    }
    const ids = listed.map(([, reading]) => reading.id);
    const rows = new Map((await this.bookkeeper.byId(account, ids)).map((row) => [row.id, row]));
    return toPage(listed, limit, ([place, reading]) =>
      toRunRowDto(place, reading, rows.get(reading.id)),
    );
  }
}
