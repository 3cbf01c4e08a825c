import { Injectable } from '@nestjs/common';
import { CodedError, existing, type Page, toPage } from '#core';
import { cursorRow, Database, pageClauses } from '#db';
import { Bookkeeper } from '../books/bookkeeper.js';
import { movedNothing } from '../books/matching.js';
import { type RowView, rowView } from '../books/row.view.js';
import { BusinessCalendar } from '../business-calendar.js';
import type { AccountPage } from '../account-page.js';
import type { RunSource, RunStatus } from './run.entity.js';
import { RunStore } from './run.store.js';
import { type RunView, runView } from './run.view.js';

export interface RunFilter extends AccountPage {
  source?: RunSource;
  status?: RunStatus;
  /** Runs against Stripe that cover this business day. */
  day?: string;
}

/** A row under its place in the run, which is its id in the list. */
export interface RunRowView {
  id: string;
  transaction_id: string;
  /** As the books now hold it. Null if they do not: the run broke off, or the row was taken out. */
  row: RowView | null;
}

@Injectable()
export class RunQueries {
  constructor(
    private readonly database: Database,
    private readonly store: RunStore,
    private readonly bookkeeper: Bookkeeper,
    private readonly calendar: BusinessCalendar,
  ) {}

  async get(id: string): Promise<RunView> {
    return runView(existing(await this.store.table.get(id), 'run'));
  }

  /** The latest to start comes first. */
  async list({
    account,
    source,
    status,
    day,
    limit,
    starting_after,
  }: RunFilter): Promise<Page<RunView>> {
    const last = await cursorRow(starting_after, (id) => this.store.table.get(id));
    const [start, end] = day ? [this.calendar.startOf(day), this.calendar.endOf(day)] : [];
    const clauses = pageClauses(
      [
        ['account = ?', account],
        ['source = ?', source],
        ['status = ?', status],
        ["source = 'api' AND until_at >= ? AND from_at <= ?", end, start],
      ],
      { column: 'started_at', direction: 'DESC', after: last && [last.startedAt, last.id] },
      limit,
    );
    return toPage(await this.store.table.select(...clauses), limit, runView);
  }

  /** For each account that has had a complete run against Stripe, the latest moment that one vouches for. */
  completeUntil(): Promise<{ account: string; until: Date }[]> {
    return this.database.query(
      `SELECT account, MAX(LEAST(until_at, started_at)) \`until\` FROM statement_runs
       WHERE source = 'api' AND status IN ('clean', 'differences') GROUP BY account`,
    );
  }

  /** In the order in which the run read them, without the failed attempts of a payments export. */
  async rows(
    id: string,
    { limit, starting_after = '0' }: Omit<AccountPage, 'account'>,
  ): Promise<Page<RunRowView>> {
    const { account } = existing(await this.store.table.get(id), 'run');
    if (!/^\d{1,12}$/.test(starting_after)) {
      throw new CodedError('invalid_request', 'starting_after is not the id of an item');
    }
    const listed: [place: number, id: string][] = [];
    for (let place = Number(starting_after); listed.length <= limit;) {
      const more = await this.store.readingsAfter(id, place);
      if (more.length === 0) break;
      for (const reading of more) {
        place++;
        const isCounted = !movedNothing({ ...reading, fromApi: reading.origin === 'api' });
        if (isCounted && listed.length <= limit) listed.push([place, reading.id]);
      }
    }
    const ids = listed.map(([, transactionId]) => transactionId);
    const rows = new Map(
      (await this.bookkeeper.byId(account, ids)).map((row) => [row.id, rowView(row)]),
    );
    return toPage(listed, limit, ([place, transactionId]) => ({
      id: String(place),
      transaction_id: transactionId,
      row: rows.get(transactionId) ?? null,
    }));
  }
}
