import type { BusinessCalendar } from '../calendar/business-calendar.js';
import { contradiction } from '../matching/finding.js';
import { merged, newRow, placed, sameFigures, sameMoney } from '../rows/readings.js';
import { isExported, type Reading } from '../rows/row.entity.js';
import type { Draft } from './draft.js';
import type { OpenBooks, Pass } from './open-books.js';

/** Merges readings into a draft of their stored rows, and notes what they contradict or revise. */
export async function addReadings(
  draft: Draft,
  readings: Reading[],
  books: OpenBooks,
  calendar: BusinessCalendar,
  pass?: Pass,
): Promise<void> {
  for (const reading of readings) {
    const before = draft.rows.get(reading.id);
    const isRepeat = pass !== undefined && before?.seenIn === pass.id;
    const row = !before
      ? newRow(reading, books)
      : isRepeat
        ? before
        : merged(before, reading, books);
    // A payments export's fee is not final, and the API may correct any row of an open month.
    const agrees =
      !before || isExported(before) || sameMoney(reading.origin === 'api' ? row : before, reading);
    if (!agrees || !isRepeat) {
      draft.read.set(row.id, agrees ? undefined : contradiction(before, reading, row));
    }
    if (reading.origin === 'api' && agrees && !isRepeat) {
      const read = before ? newRow(reading, books) : row;
      const hasChanged = before?.fromApi
        ? !sameFigures(placed(before, books), read) || +before.createdAt !== +read.createdAt
        : (await books.coverage()).isFinal(calendar.dayOf(read.createdAt));
      if (hasChanged) draft.revised.set(row.id, read);
    }
    if (pass) row.seenIn = pass.id;
    pass?.read(reading, row, isRepeat);
    draft.rows.set(row.id, row);
  }
}
