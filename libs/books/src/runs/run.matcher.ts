import { Injectable } from '@nestjs/common';
import { SECOND_MS } from '#core';
import { Bookkeeper, type OpenBooks } from '../bookkeeping/bookkeeper.js';
import { BooksLock } from '../sql/books-lock.js';
import { OurRecords, type RecordIndex } from '../matching/our-records.js';
import { newRow } from '../rows/readings.js';
import type { Reading } from '../rows/row.entity.js';
import type { Run } from '../store/run.entity.js';
import { RunStore } from '../store/run.store.js';
import type { Tally } from './tally.js';

const PROGRESS_EVERY_MS = SECOND_MS / 2;

/** Books a run's readings. Doing so twice changes nothing, which is how a run resumes. */
@Injectable()
export class RunMatcher {
  constructor(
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
