import { MINUTE_MS } from '#core';
import { formatMoney } from '#providers';
import { sameMoney } from '../rows/readings.js';
import type { Reading, StatementRow } from '../rows/row.entity.js';
import { type RowView, rowView } from '../rows/row.view.js';

/** What a run read of a row. Its totals are the sums of these. */
export type ReadFigures = Pick<
  RowView,
  'created_at' | 'category' | 'currency' | 'gross' | 'fee' | 'net'
>;

/** A row under its place in the run, which is its id in the list. */
export interface RunRowView {
  id: string;
  transaction_id: string;
  read: ReadFigures;
  /** As the books now hold it. Null if they do not: the run broke off, or the row was taken out. */
  row: RowView | null;
  /** How `row` differs from `read`, if it does. */
  changed_since: string | null;
}

export function runRowView(place: number, reading: Reading, row?: StatementRow): RunRowView {
  const { currency, gross, fee } = reading;
  return {
    id: String(place),
    transaction_id: reading.id,
    read: {
      created_at: new Date(reading.createdMs).toISOString(),
      category: row?.category ?? reading.category,
      ...{ currency, gross, fee },
      net: fee === null ? null : gross - fee,
    },
    row: row ? rowView(row) : null,
    changed_since: changeIn(reading, row),
  };
}

function changeIn(reading: Reading, row?: StatementRow): string | null {
  if (!row) return 'It is not in the books.';
  if (!sameMoney(row, reading)) {
    const [gross, fee] = [row.gross, row.fee ?? 0].map((amount) =>
      formatMoney(amount, row.currency),
    );
    return `The books hold ${gross}, with a fee of ${fee}.`;
  }
  const aheadMs = row.createdAt.getTime() - reading.createdMs;
  const isSameTime = Math.abs(aheadMs) < Math.max(reading.resolutionMs, MINUTE_MS);
  return isSameTime ? null : `The books date it ${row.createdAt.toISOString()}.`;
}
