import type { FileHandle } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { CsvError, type Options, parse, type Parser } from 'csv-parse';
import { type Provider } from '#providers';
import { type Header, toHeader } from './header.js';
import { refusal } from './refusal.js';
import { chunksOf } from './scratch-file.js';

const DELIMITERS = [',', ';', '\t', '|'];
const MAX_TITLE_ROWS = 50;
export const MAX_ROW_BYTES = 1024 * 1024;

const CSV: Options = {
  bom: true,
  trim: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  max_record_size: MAX_ROW_BYTES,
};

export interface Line {
  row: number;
  cells: string[];
}

/** A CSV file from its header on, wherever that stands and whatever separates its cells. */
export class CsvTable {
  private constructor(
    private readonly file: FileHandle,
    readonly header: Header,
    private readonly start: { delimiter: string; row: number; line: number },
  ) {}

  static async open(file: FileHandle, { name, books }: Provider): Promise<CsvTable> {
    for (const delimiter of DELIMITERS) {
      // A wrong delimiter causes quote errors, which only mean that no header is found.
      const options = { delimiter, to: MAX_TITLE_ROWS, info: true, skip_records_with_error: true };
      const records = parserOf(file, options, MAX_ROW_BYTES) as AsyncIterable<{
        record: string[];
        info: { lines: number; records: number };
      }>;
      for await (const { record, info } of records) {
        const header = toHeader(record, info.records, books.files);
        if (header)
          return new CsvTable(file, header, { delimiter, row: info.records, line: info.lines });
      }
    }
    throw refusal(
      `No header of a ${name} download is in the first ${MAX_TITLE_ROWS} rows. The file must be the CSV of ${books.files.description}.`,
    );
  }

  /** The rows below the header, as many at a time as have been parsed. */
  async *lines(): AsyncGenerator<Line[]> {
    const { delimiter, line } = this.start;
    const parser = parserOf(this.file, { delimiter, from_line: line + 1 });
    const next = (): string[] | null => parser.read() as string[] | null;
    let { row } = this.start;
    try {
      for await (const first of parser as AsyncIterable<string[] | null>) {
        const lines: Line[] = [];
        for (let cells = first; cells; cells = next()) lines.push({ row: ++row, cells });
        yield lines;
      }
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      const column = this.header.names[Number(error.index)];
      const badRow = this.start.row + parser.info.records + 1;
      throw refusal(`this is not valid CSV (${error.message})`, badRow, column);
    }
  }

  /** A row with extra or missing cells would be read under the wrong column names. */
  requireWidth({ row, cells }: Line): void {
    const { names } = this.header;
    const isTooWide =
      cells.length > names.length && cells.slice(names.length).some((cell) => cell !== '');
    if (!isTooWide && cells.length >= names.length) return;
    const cause = isTooWide
      ? 'A cell that holds the separator needs quotes.'
      : 'The file may have been cut short.';
    const count = `it has ${cells.length} cells where the header has ${names.length}`;
    throw refusal(`${count}. ${cause}`, row, names[cells.length]);
  }
}

function parserOf(file: FileHandle, options: Options, maxBytes = Infinity): Parser {
  // Errors reach the reader through the parser.
  return pipeline(chunksOf(file, maxBytes), parse({ ...CSV, ...options }), () => undefined);
}
