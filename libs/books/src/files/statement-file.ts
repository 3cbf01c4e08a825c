import { createHash } from 'node:crypto';
import { type FileHandle, writeFile } from 'node:fs/promises';
import { CodedError } from '#core';
import { type Layout } from '#providers';
import type { Reading } from '../rows/row.entity.js';
import { AmbiguousCell } from './convention.js';
import { CsvTable, type Line, MAX_ROW_BYTES } from './csv-table.js';
import { CellError, refusal } from './refusal.js';
import { type ReaderOptions, RowReader } from './row-reader.js';
import { openScratchFile } from './scratch-file.js';

export const MAX_FILE_BYTES = 1024 ** 3;
const BATCH_ROWS = 1_000;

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
    const saved = await save(bytes, copy);
    const table = await CsvTable.open(copy, options.provider);
    const file = new StatementFile(table, new RowReader(table.header, options));
    return { ...saved, ...(await file.read(keep)) };
  } finally {
    await copy.close();
  }
}

async function save(
  source: AsyncIterable<Buffer>,
  copy: FileHandle,
): Promise<Pick<FileFacts, 'sha256' | 'bytes'>> {
  const hash = createHash('sha256');
  let [bytes, lineStart] = [0, 0];
  async function* measured(): AsyncGenerator<Buffer> {
    for await (const chunk of source) {
      const lineEnd = Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r'));
      if (lineEnd >= 0) lineStart = bytes + lineEnd;
      bytes += chunk.length;
      if (bytes > MAX_FILE_BYTES) throw tooLarge();
      // The parser's own limit counts only what is inside cells, and not how many there are.
      if (bytes - lineStart > MAX_ROW_BYTES) throw refusal('A row is longer than 1 MiB');
      hash.update(chunk);
      yield chunk;
    }
  }
  await writeFile(copy, measured());
  if (bytes === 0) throw refusal('The file is empty');
  return { sha256: hash.digest('hex'), bytes };
}

class StatementFile {
  private readonly span = { fromMs: Infinity, untilMs: -Infinity };
  private unpaidRows = 0;
  private isAllPaidOut = true;

  constructor(
    private readonly table: CsvTable,
    private readonly reader: RowReader,
  ) {}

  async read(
    keep: (readings: Reading[]) => Promise<void>,
  ): Promise<Omit<FileFacts, 'sha256' | 'bytes'>> {
    let batch: Reading[] = [];
    for await (const lines of this.table.lines()) {
      for (const line of lines) {
        let reading = this.at(line, (cells) => this.reader.read(cells));
        while (reading instanceof AmbiguousCell) {
          await this.resolveAmbiguity(reading, line);
          reading = this.at(line, (cells) => this.reader.read(cells));
        }
        if (reading === 'not_data') {
          this.reader.skip(line.cells);
          continue;
        }
        if (!reading || reading.sourceFailed) this.unpaidRows++;
        if (reading) batch.push(this.noted(reading));
        if (batch.length < BATCH_ROWS) continue;
        await keep(batch);
        batch = [];
      }
    }
    if (batch.length > 0) await keep(batch);
    return this.facts();
  }

  private noted(reading: Reading): Reading {
    this.span.fromMs = Math.min(this.span.fromMs, reading.createdMs);
    this.span.untilMs = Math.max(this.span.untilMs, reading.createdMs + reading.resolutionMs);
    this.isAllPaidOut &&= reading.payoutId !== null;
    return reading;
  }

  private facts(): Omit<FileFacts, 'sha256' | 'bytes'> {
    const { layout, positions } = this.table.header;
    const { id = 0, payoutId = Infinity, sourceId, chargeId, paymentRef } = positions;
    const { deploymentTag, paymentTag } = positions;
    const span = this.span.fromMs < this.span.untilMs ? this.span : null;
    // A report of past days can be all paid out too, but it does not lead with the payout's column.
    const isByPayout = payoutId < id && this.isAllPaidOut;
    return {
      layout: (isByPayout && layout.nameIfByPayout) || layout.name,
      namesSources:
        layout.name === 'payments' ||
        layout.name === 'payout_page' ||
        (sourceId ?? chargeId ?? paymentRef) !== undefined,
      hasTags: (deploymentTag ?? paymentTag) !== undefined,
      unpaidRows: this.unpaidRows,
      span,
    };
  }

  /** Reads ahead for a row that shows how an ambiguous cell is meant. */
  private async resolveAmbiguity(
    { convention, column, message }: AmbiguousCell,
    { row }: Line,
  ): Promise<void> {
    for await (const lines of this.table.lines()) {
      for (const line of lines) {
        this.at(line, (cells) => this.reader.learnFrom(cells));
        if (convention.isKnown) return;
      }
    }
    throw refusal(message, row, column);
  }

  private at<Value>(
    line: Line,
    read: (cells: string[]) => Value,
  ): Value | AmbiguousCell | 'not_data' {
    if (this.reader.isNotData(line.cells)) return 'not_data';
    this.table.requireWidth(line);
    try {
      return read(line.cells);
    } catch (error) {
      if (error instanceof AmbiguousCell) return error;
      throw error instanceof CellError ? refusal(error.message, line.row, error.column) : error;
    }
  }
}
