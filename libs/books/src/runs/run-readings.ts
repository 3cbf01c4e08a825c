import { Injectable } from '@nestjs/common';
import { SECOND_MS } from '#core';
import type { EntryFilter } from '#providers';
import { Bookkeeper } from '../bookkeeping/bookkeeper.js';
import type { OpenBooks } from '../bookkeeping/open-books.js';
import { BooksLock } from '../sql/books-lock.js';
import { ProviderBooks } from '../bookkeeping/provider-books.js';
import type { Run } from '../store/run.entity.js';
import { RunStore, START } from '../store/run.store.js';
import { Tally } from './tally.js';
import { OurRecords } from '../matching/our-records.js';
import { readAhead } from '../sql/overlap.js';
import { newRow } from '../rows/readings.js';

const PROGRESS_EVERY_MS = SECOND_MS / 2;

/** Stores the provider's pages for a run, and books them. Both steps can resume. */
@Injectable()
export class RunReadings {
  constructor(
    private readonly store: RunStore,
    private readonly provider: ProviderBooks,
    private readonly bookkeeper: Bookkeeper,
    private readonly lock: BooksLock,
    private readonly records: OurRecords,
  ) {}

  /** Gives false if it kept pages of an earlier attempt. `beforeFirstPage` is skipped then. */
  async fetch(
    run: Run,
    filter: EntryFilter,
    beforeFirstPage?: () => Promise<void>,
  ): Promise<boolean> {
    let last = await this.store.position(run);
    // Old pages would put back figures that the later run has corrected.
    if (last.number > 0 && (await this.store.isSuperseded(run))) {
      await this.store.dropReadings(run);
      last = START;
    }
    const isFresh = last.number === 0;
    if (isFresh) await beforeFirstPage?.();
    if (!isFresh && last.nextCursor === null) return false;
    const pages = this.provider.pages(run.account, filter, last.nextCursor ?? undefined);
    for await (const { items, next } of pages) {
      last = await this.store.append(run, last, items, next);
      await this.store.update(run, { rowsRead: last.rowsThrough });
    }
    return isFresh;
  }

  /** Books the run's readings. Doing so twice changes nothing, which is how a run resumes. */
  async match(run: Run, books: OpenBooks, tally: Tally): Promise<void> {
    let rowsChecked = 0;
    await this.store.update(run, { rowsChecked, phase: 'matching' });
    const batches = readAhead(this.store.batchesAfter(run.id), async (readings) => {
      this.lock.throwIfStopping();
      const rows = readings.map((reading) => newRow(reading, books));
      return { readings, records: await this.records.find(run.account, rows) };
    });
    let shownAtMs = performance.now();
    await this.bookkeeper.bookAll(books, batches, tally, async ({ readings }) => {
      rowsChecked += readings.length;
      if (performance.now() - shownAtMs < PROGRESS_EVERY_MS) return;
      await this.store.update(run, { rowsChecked });
      shownAtMs = performance.now();
    });
    await this.store.update(run, { rowsChecked, phase: 'checking' });
  }
}
