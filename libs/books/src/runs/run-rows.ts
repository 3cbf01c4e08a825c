import { Injectable } from '@nestjs/common';
import { CodedError, type PageRequest } from '#core';
import { Database } from '#db';
import { foldReference } from '#payments';
import { RowQueries } from '../bookkeeping/row.queries.js';
import { movedNothing } from '../matching/matching.js';
import type { ShownRow } from '../rows/row.dto.js';
import type { Reading, RowResult, StatementRow } from '../rows/row.entity.js';
import { readAhead } from '../sql/overlap.js';
import { RunStore } from '../store/run.store.js';
import { type RunRowPageDto, toRunRowDto } from './run-row.dto.js';
import { RunQueries } from './run.queries.js';

// A run's rows are stored packed and have no index, so a filter reads them in turn, this many in a request.
const MAX_EXAMINED_ROWS = 20_000;

export interface RunRowFilter {
  result?: RowResult;
  category?: string;
  /** Part of a reference or a description, or a whole id. */
  q?: string;
}

/** What a run read, with the row that the books now hold for it. */
export interface ReadRow {
  reading: Reading;
  row: ShownRow | undefined;
}

type Listed = [place: number, reading: Reading];
/** Some of a run's rows, and the place that they reach. */
type Chunk = [listed: Listed[], reached: number];

type Candidate = Pick<StatementRow, 'id' | 'category'> & {
  description?: string | null;
  reference?: string | null;
  /** 1 if the filter's text is one of its ids. */
  hasId?: number | null;
};

/** A run's rows in the order in which it read them, without the failed attempts of a payments export. */
@Injectable()
export class RunRows {
  constructor(
    private readonly runs: RunQueries,
    private readonly store: RunStore,
    private readonly rows: RowQueries,
    private readonly database: Database,
  ) {}

  async list(id: string, request: PageRequest & RunRowFilter): Promise<RunRowPageDto> {
    const { limit, starting_after = '0', result, category, q } = request;
    const { account } = await this.runs.withRows(id);
    if (!/^\d{1,12}$/.test(starting_after)) {
      throw new CodedError('invalid_request', 'starting_after is not the id of an item');
    }
    const isFiltered = Boolean(result ?? category ?? q);
    const listed: Listed[] = [];
    const after = Number(starting_after);
    const lastPlace = after + (isFiltered ? MAX_EXAMINED_ROWS : Infinity);
    const all = this.chunks(id, account, after, lastPlace);
    const chunks = isFiltered
      ? readAhead(all, (chunk) => this.passing(account, chunk, request))
      : all;
    let next: number | undefined;
    for await (const [chunk, place] of chunks) {
      listed.push(...chunk);
      if (listed.length > limit) next = listed[limit - 1]?.[0];
      else if (place >= lastPlace) next = place;
      if (next !== undefined) break;
    }
    const page = listed.slice(0, limit);
    const rows = await this.rows.byId(account, idsOf(page));
    const data = page.map(([place, reading]) => toRunRowDto(place, reading, rows.get(reading.id)));
    return { data, has_more: next !== undefined, next: next?.toString() ?? null };
  }

  /** Every row, a batch at a time. */
  all(id: string, account: string): AsyncGenerator<ReadRow[]> {
    return readAhead(this.chunks(id, account, 0, Infinity), async ([listed]) => {
      const rows = await this.rows.byId(account, idsOf(listed));
      return listed.map(([, reading]) => ({ reading, row: rows.get(reading.id) }));
    });
  }

  /** The last chunk is the one that reaches `lastPlace`. */
  private async *chunks(
    id: string,
    account: string,
    after: number,
    lastPlace: number,
  ): AsyncGenerator<Chunk> {
    const isCounted = ([, { id, origin, sourceFailed }]: Listed): boolean =>
      !movedNothing({ id, account, sourceFailed, fromApi: origin === 'api' });
    let place = after;
    for await (const readings of this.store.batchesAfter(id, after)) {
      const listed = readings.map((reading): Listed => [++place, reading]);
      yield [listed.filter(isCounted), place];
      if (place >= lastPlace) return;
    }
  }

  private async passing(
    account: string,
    [listed, reached]: Chunk,
    { result, category, q }: RunRowFilter,
  ): Promise<Chunk> {
    if (listed.length === 0) return [listed, reached];
    const text = q ? q.trim() : undefined;
    const texts = `, description, (SELECT reference FROM payments WHERE id = payment_id) reference,
      ? IN (id, source_id, payment_ref, payout_id, payment_id, record_id) hasId`;
    const stored = await this.database.query<Candidate>(
      `SELECT id, category ${q ? texts : ''} FROM statement_rows FORCE INDEX (PRIMARY)
       WHERE account = ? AND id IN (?) ${result ? 'AND result = ?' : ''}`,
      [...(q ? [text] : []), account, idsOf(listed), ...(result ? [result] : [])],
    );
    const rows = new Map(stored.map((row) => [row.id, row]));
    const hasText = textTest(text);
    const passing = listed.filter(([, reading]) => {
      // A row that the books lack has no result, and is otherwise judged as it was read.
      const row = rows.get(reading.id) ?? (result ? undefined : asCandidate(reading, text));
      return row && (!category || row.category === category) && hasText(row);
    });
    return [passing, reached];
  }
}

function idsOf(listed: Listed[]): string[] {
  return listed.map(([, { id }]) => id);
}

function asCandidate(reading: Reading, text: string | undefined): Candidate {
  const { id, category, description, sourceId, paymentRef, payoutId } = reading;
  const hasId = [id, sourceId, paymentRef, payoutId].some((value) => value === text);
  return { id, category, description, hasId: Number(hasId) };
}

function textTest(text: string | undefined): (row: Candidate) => boolean {
  if (text === undefined) return () => true;
  const part = foldReference(text);
  const holdsPart = (value?: string | null): boolean =>
    !!value && (part ? foldReference(value).includes(part) : value.includes(text));
  return (row) => row.hasId === 1 || holdsPart(row.reference) || holdsPart(row.description);
}
