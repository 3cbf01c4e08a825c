import { CodedError } from '#core';

/** What is wrong with one cell. The reader adds the row. */
export class CellError extends Error {
  constructor(
    readonly column: string,
    cause: string,
  ) {
    super(cause);
  }
}

export function quoted(cell: string): string {
  return JSON.stringify(cell.length > 60 ? `${cell.slice(0, 60)}…` : cell);
}

/** Rows are numbered as a spreadsheet numbers them. */
export function refusal(cause: string, row?: number, column?: string): CodedError {
  const place = [row && `Row ${row}`, column && `column ${quoted(column)}`].filter(Boolean);
  const detail = place.length > 0 ? `${place.join(', ')}: ${cause}` : cause;
  return new CodedError('file_refused', detail, { row, column });
}
