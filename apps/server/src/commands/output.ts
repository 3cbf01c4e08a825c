import type { JsonFlag } from './flags.js';

export function print({ json }: JsonFlag, result: unknown, text: string): void {
  console.log(json ? JSON.stringify(result, null, 2) : text);
}

type Cell = string | number | boolean | Date | null;

/** Rows under their keys, in aligned columns. */
export function table(rows: Record<string, Cell>[], whenEmpty: string): string {
  if (!rows[0]) return whenEmpty;
  const show = (cell: Cell): string =>
    cell instanceof Date ? cell.toISOString() : String(cell ?? '-').replace(/\p{Cc}/gu, ' ');
  const header = Object.keys(rows[0]).map((key) => key.toUpperCase());
  const lines = [header, ...rows.map((row) => Object.values(row).map(show))];
  const widths = header.map((_, at) => Math.max(...lines.map((line) => line[at]?.length ?? 0)));
  const pad = (line: string[]): string =>
    line.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ');
  return lines.map((line) => pad(line).trimEnd()).join('\n');
}
