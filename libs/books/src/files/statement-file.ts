import { CodedError } from '#core';
import type { Layout } from '#providers';
import type { Reading } from '../rows/row.entity.js';
import { writeBehind } from '../sql/overlap.js';
import { AmbiguousCell } from './convention.js';
import {
  CsvTable,
  DELIMITERS,
  type Line,
  MAX_TITLE_ROWS,
  type Source,
  topRows,
  withShortRows,
} from './csv-table.js';
import { type Header, toHeader } from './header.js';
import { CellError, refusal } from './refusal.js';
import { type ReaderOptions, RowReader } from './row-reader.js';
import { chunksOf, openScratchFile, save } from './scratch-file.js';

export const MAX_FILE_BYTES = 1024 ** 3;
// Few enough for a packet to name the exceptions of all of them, however long their ids are.
export const BATCH_ROWS = 1_500;

/** What a file turned out to be. */
export interface FileFacts {
  layout: Layout;
  sha256: string;
  bytes: number;
  /** Whether its rows say which charge, refund or dispute they are. */
  namesSources: boolean;
  /** Whether it has our metadata among its columns. */
  hasTags: boolean;
  /** Charges in a payments export that had not been paid. */
  unpaidRows: number;
  /** The times that its rows span, if it has any. `untilMs` is exclusive. */
  span: { fromMs: number; untilMs: number } | null;
}

export function tooLarge(): CodedError {
  return new CodedError(
    'body_too_large',
    'A file may have up to 1 GiB: download fewer days at once',
  );
}

/** Passes a file's rows to `keep` in batches. If it throws, none of them may be used. */
export async function readStatement(
  bytes: AsyncIterable<Buffer>,
  options: ReaderOptions,
  keep: (readings: Reading[]) => Promise<void>,
): Promise<FileFacts> {
  // On disk, because an ambiguous cell is resolved by reading ahead.
  const copy = await openScratchFile();
  try {
    const saved = await save(withShortRows(bytes), copy, MAX_FILE_BYTES, tooLarge);
    const table = await openTable((maxBytes) => chunksOf(copy, maxBytes), options);
    return { ...saved, ...(await readRows(table, new RowReader(table.header, options), keep)) };
  } finally {
    await copy.close();
  }
}

async function openTable(
  source: Source,
  { provider, format }: ReaderOptions,
): Promise<CsvTable<Header>> {
  for (const delimiter of DELIMITERS) {
    for await (const top of topRows(source, delimiter)) {
      const header = toHeader(top.cells, top.row, format);
      if (header) return new CsvTable(source, header, top);
    }
  }
  throw refusal(
    `No header of a ${provider.name} download is in the first ${MAX_TITLE_ROWS} rows. The file must be the CSV of ${format.description}.`,
  );
}

async function readRows(
  table: CsvTable<Header>,
  reader: RowReader,
  keep: (readings: Reading[]) => Promise<void>,
): Promise<Omit<FileFacts, 'sha256' | 'bytes'>> {
  function at<Value>(
    line: Line,
    read: (cells: string[]) => Value,
  ): Value | AmbiguousCell | 'not_data' {
    if (reader.isNotData(line.cells)) return 'not_data';
    table.requireWidth(line);
    try {
      return read(line.cells);
    } catch (error) {
      if (error instanceof AmbiguousCell) return error;
      throw error instanceof CellError
        ? refusal(error.message, line.row, error.column, error.missing)
        : error;
    }
  }

  /** Reads ahead for a row that shows how an ambiguous cell is meant. */
  async function resolve(cell: AmbiguousCell, { row }: Line): Promise<void> {
    for await (const lines of table.lines()) {
      for (const line of lines) {
        at(line, (cells) => reader.learnFrom(cells));
        if (cell.convention.isKnown) return;
      }
    }
    throw refusal(cell.message, row, cell.column, cell.missing);
  }

  const span = { fromMs: Infinity, untilMs: -Infinity };
  let [unpaidRows, isAllPaidOut] = [0, true];
  async function* batches(): AsyncGenerator<Reading[]> {
    const batch: Reading[] = [];
    for await (const lines of table.lines()) {
      for (const line of lines) {
        let reading;
        while ((reading = at(line, (cells) => reader.read(cells))) instanceof AmbiguousCell)
          await resolve(reading, line);
        if (reading === 'not_data') {
          reader.skip(line.cells);
          continue;
        }
        if (!reading || reading.sourceFailed) unpaidRows++;
        if (!reading) continue;
        span.fromMs = Math.min(span.fromMs, reading.createdMs);
        span.untilMs = Math.max(span.untilMs, reading.createdMs + reading.resolutionMs);
        isAllPaidOut &&= reading.payoutId !== null;
        if (batch.push(reading) === BATCH_ROWS) yield batch.splice(0);
      }
    }
    if (batch.length > 0) yield batch;
  }
  await writeBehind(batches(), keep);

  const { layout, positions } = table.header;
  const { id = 0, payoutId = Infinity, sourceId, chargeId, paymentRef } = positions;
  // A report of past days can be all paid out too, but it does not lead with the payout's column.
  const isByPayout = payoutId < id && isAllPaidOut;
  return {
    layout: (isByPayout && layout.nameIfByPayout) || layout.name,
    namesSources:
      layout.name === 'payments' ||
      layout.name === 'payout_page' ||
      (sourceId ?? chargeId ?? paymentRef) !== undefined,
    hasTags: (positions.deploymentTag ?? positions.paymentTag) !== undefined,
    unpaidRows,
    span: span.fromMs < span.untilMs ? span : null,
  };
}
