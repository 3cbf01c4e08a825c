import { Injectable } from '@nestjs/common';
import { SECOND_MS } from '#core';
import { Database } from '#db';
import { Bookkeeper, type OpenBooks } from '../books/bookkeeper.js';
import { BooksLock } from '../books/books-lock.js';
import type { Span } from '../books/missing-rows.js';
import { OurRecords, type RecordIndex } from '../books/our-records.js';
import { newRow } from '../books/readings.js';
import type { Reading } from '../books/row.entity.js';
import { SCAN_DEADLINE_MS } from '../books/scan-deadline.js';
import type { Run } from './run.entity.js';
import { RunStore } from './run.store.js';
import type { Tally } from './tally.js';

const PROGRESS_EVERY_MS = SECOND_MS / 2;
const REMOVAL_ROWS = 1_000;

/** Takes a run's readings into the books. Doing so twice changes nothing, which is how it resumes. */
@Injectable()
export class RunMatcher {
  constructor(
    private readonly database: Database,
    private readonly store: RunStore,
    private readonly bookkeeper: Bookkeeper,
    private readonly records: OurRecords,
    private readonly lock: BooksLock,
  ) {}

  async match(run: Run, books: OpenBooks, tally: Tally): Promise<void> {
    let rowsChecked = 0;
    await this.store.update(run, { rowsChecked, phase: 'matching' });
    let shownAtMs = performance.now();
    for (let batch = await this.prepare(run, books, 0); batch.readings.length > 0;) {
      this.lock.throwIfStopping();
      const { readings, records } = batch;
      rowsChecked += readings.length;
      // The next batch is looked up while the database writes this one.
      const booking = this.bookkeeper.book(books, readings, tally, records);
      const next = this.prepare(run, books, rowsChecked);
      await Promise.allSettled([booking, next]);
      await booking;
      batch = await next;
      if (performance.now() - shownAtMs < PROGRESS_EVERY_MS) continue;
      await this.store.update(run, { rowsChecked });
      shownAtMs = performance.now();
    }
    await this.store.update(run, { rowsChecked, phase: 'checking' });
  }

  /**
   * Stripe has just listed all of these times, so a row of them that it did not list is not this
   * account's. Gives the number taken out of the books; those of a closed month stay.
   */
  async removeUnlisted(run: Run, books: OpenBooks, tally: Tally, span: Span): Promise<number> {
    const { account, from, until } = span;
    for (let removed = 0; ;) {
      const unlisted = await this.database.query<{ id: string }>(
        `SELECT id FROM statement_rows FORCE INDEX (by_day)
         WHERE account = ? AND (booked_on BETWEEN ? AND ? AND booked_on >= ?
                                OR booked_on IS NULL AND LEFT(id, 4) = 'txn_')
           AND created_at >= ? AND created_at < ? AND added_at < ? AND NOT (seen_in <=> ?)
         LIMIT ${REMOVAL_ROWS}`,
        [
          account,
          books.dayFor(from),
          books.dayFor(until),
          books.firstOpenDay,
          from,
          until,
          run.startedAt,
          tally.id,
        ],
        SCAN_DEADLINE_MS,
      );
      if (unlisted.length === 0) return removed;
      await this.bookkeeper.remove(
        books,
        unlisted.map(({ id }) => id),
        tally,
      );
      removed += unlisted.length;
    }
  }

  private async prepare(
    run: Run,
    books: OpenBooks,
    skipped: number,
  ): Promise<{ readings: Reading[]; records: RecordIndex }> {
    const readings = await this.store.readingsAfter(run.id, skipped);
    const rows = readings.map((reading) => newRow(reading, books));
    return { readings, records: await this.records.find(run.account, rows) };
  }
}
