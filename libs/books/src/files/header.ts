import type { FileField, FileFormat, FileLayout } from '#providers';
import { quoted, refusal } from './refusal.js';

export interface Header {
  layout: FileLayout;
  names: string[];
  positions: Partial<Record<FileField, number>>;
}

/** A name without its case, spaces and punctuation. */
export function normalized(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '');
}

/** Gives `undefined` for a row that is not a header, such as a title. */
export function toHeader(cells: string[], row: number, format: FileFormat): Header | undefined {
  const names = cells.map(normalized);
  const layout = format.layoutOf(new Set(names));
  if (!layout) return undefined;

  const positions: Header['positions'] = {};
  for (const [field, aliases] of Object.entries(layout.columns) as [FileField, string[]][]) {
    const alias = aliases.find((name) => names.includes(normalized(name)));
    if (alias === undefined) {
      if (!layout.required.includes(field)) continue;
      const cause = `there is no column ${quoted(aliases[0] ?? field)}. Download the report with it.`;
      throw refusal(cause, row);
    }
    const position = names.indexOf(normalized(alias));
    if (names.lastIndexOf(normalized(alias)) !== position) {
      throw refusal('there are two columns of this name', row, cells[position]);
    }
    positions[field] = position;
  }
  return {
    layout,
    names: cells.slice(0, cells.findLastIndex((cell) => cell !== '') + 1),
    positions,
  };
}
