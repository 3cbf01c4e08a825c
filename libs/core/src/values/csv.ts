import Papa from 'papaparse';

/** Without it, Excel reads the file in the machine's own code page. */
export const BYTE_ORDER_MARK = '\ufeff';

/** Text, or a number that is already written out. Only text is kept from running as a formula. */
export type CsvCell = string | { decimal: string } | null | undefined;

// Some spreadsheets also take the full-width =, +, - and @ for the start of a formula.
const FORMULA = /^[=+\-@\t\r\uff1d\uff0b\uff0d\uff20]/;
// Text stays in its cell whatever a spreadsheet splits on.
const SEPARATORS = /[;\t]/;
const OPTIONS = { newline: '\r\n', quotes: (text: string) => SEPARATORS.test(text) };

export function toCsv(lines: CsvCell[][]): string {
  if (lines.length === 0) return '';
  const texts = lines.map((cells) => cells.map(textOf));
  return Papa.unparse(texts, OPTIONS) + OPTIONS.newline;
}

/** Not `escapeFormulae`, which cannot tell a negative amount from text. */
function textOf(cell: CsvCell): string | null {
  if (!cell) return null;
  if (typeof cell !== 'string') return cell.decimal;
  return FORMULA.test(cell) ? `'${cell}` : cell;
}
