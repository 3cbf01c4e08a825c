import { HOUR_MS } from '#core';
import { CAPTURE_REVERSAL } from '../rows/categories.js';
import {
  type Candidate,
  type Mismatch,
  moneyMismatch,
  namesAnotherSource,
  whole,
  misconversion,
} from './candidates.js';
import type { OurRecord, RecordIndex } from './our-records.js';
import { isExported, isInPaymentsExport, type StatementRow } from '../rows/row.entity.js';

/**
 * A file may name a hold's reversal only by a refund's id, which no record of ours has. It belongs
 * to the hold that was booked beside it and left exactly that much.
 */
export function withReversalsPlaced(rows: StatementRow[], records: RecordIndex): StatementRow[] {
  const unplaced = rows.filter(
    (row) =>
      row.paymentId === null && row.paymentRef === null && !row.fromApi && mayBeReversal(row),
  );
  if (unplaced.length === 0) return rows;
  const placed = new Map<StatementRow, StatementRow>();
  for (const hold of rows) {
    const record =
      hold.category === 'charge' && !isExported(hold) ? records.named(hold) : undefined;
    const rest = record?.uncaptured;
    if (!rest || !isFor(hold, record, record.amount + rest)) continue;
    const isReversal = (row: StatementRow): boolean =>
      mayBeReversal(row) && isFor(row, record, -rest);
    if (rows.some((row) => row.paymentId === record.id && isReversal(row))) continue;
    const reversal = unplaced.find(
      (row) =>
        !placed.has(row) && Math.abs(+row.createdAt - +hold.createdAt) < HOUR_MS && isReversal(row),
    );
    if (reversal)
      placed.set(reversal, { ...reversal, paymentRef: record.sourceId, paymentId: record.id });
  }
  return rows.map((row) => placed.get(row) ?? row);
}

/**
 * Where a partial capture was booked as the whole hold and a reversal, each of the two rows is set
 * against its own part of the payment. Together they are then what was captured.
 */
export function withHoldSplit(group: Candidate[]): Candidate[] {
  const charge = group.find(
    ({ row, record }) => row.category === 'charge' && record && !namesAnotherSource(row, record),
  );
  const payment =
    charge?.record ?? group.find(({ row }) => row.category === CAPTURE_REVERSAL)?.record;
  if (!payment) return group;
  const { amount, uncaptured = 0 } = payment;
  const asPart = (candidate: Candidate, part: number): Candidate => ({
    ...candidate,
    // Where the charge is a row's source, it gives what was captured and not the row's own amount.
    row:
      candidate.row.shopperAmount === amount && part > 0
        ? { ...candidate.row, shopperAmount: part }
        : candidate.row,
    record: { ...payment, amount: part, uncaptured: 0, sourceId: candidate.row.sourceId },
  });
  const hold = charge && uncaptured > 0 ? asPart(charge, amount + uncaptured) : undefined;
  const isWhole = hold?.record !== undefined && !moneyMismatch(hold, hold.record);
  const rest = isWhole || !charge ? uncaptured : 0;
  const asRefund =
    isWhole && !group.some(({ row }) => row.category === CAPTURE_REVERSAL)
      ? group.find(
          (candidate) =>
            !candidate.record &&
            mayBeReversal(candidate.row) &&
            !moneyMismatch(candidate, { ...payment, amount: rest }),
        )
      : undefined;
  const isReversal = (candidate: Candidate): boolean =>
    candidate === asRefund || candidate.row.category === CAPTURE_REVERSAL;
  // A payments export gives what was authorised, and has no line for a reversal.
  const isExplained =
    group.some(isReversal) ||
    (charge !== undefined &&
      isInPaymentsExport(charge.row) &&
      isFor(charge.row, payment, amount + uncaptured));
  if (!isExplained) return group;
  return group.map((candidate) => {
    if (isReversal(candidate)) return asPart(candidate, rest);
    return candidate === charge && isWhole ? hold : candidate;
  });
}

/** One of a partial capture's two rows without the other to explain it. */
export function holdMismatch({ row }: Candidate, record: OurRecord): Mismatch | undefined {
  const { amount, uncaptured, currency } = record;
  if (row.category === CAPTURE_REVERSAL && amount === 0) return whole(row, 'other_amount');
  if (!uncaptured || row.category !== 'charge' || isFor(row, record, amount)) return undefined;
  return isFor(row, record, amount + uncaptured)
    ? { cause: 'hold_not_reversed', atStake: uncaptured, currency }
    : undefined;
}

/** A file may call the rest of a hold a refund. */
function mayBeReversal({ category, fromApi }: StatementRow): boolean {
  return category === CAPTURE_REVERSAL || (category === 'refund' && !fromApi);
}

/** Whether a row says that it is for this much of a record's currency, signed like its gross. */
function isFor(row: StatementRow, { currency }: OurRecord, amount: number): boolean {
  if (row.currency === currency) return row.gross === amount;
  if (row.exchangeRate !== null)
    return misconversion(amount, row.exchangeRate, row.gross) === undefined;
  return row.shopperCurrency === currency && row.shopperAmount === Math.abs(amount);
}
