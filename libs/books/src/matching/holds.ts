import { HOUR_MS } from '#core';
import { CAPTURE_REVERSAL } from '../rows/categories.js';
import { type Claim, type Fault, moneyFault, namesAnotherSource, whole } from './claims.js';
import { misconversion } from './exchange.js';
import type { OurRecord, RecordIndex } from './our-records.js';
import { isExported, isInPaymentsExport, type StatementRow } from '../rows/row.entity.js';

/**
 * A file may name a hold's reversal only by a refund's id, which no record of ours has. It belongs
 * to the hold that was booked beside it and left exactly that much.
 */
export function withReversalsPlaced(rows: StatementRow[], records: RecordIndex): StatementRow[] {
  const strays = rows.filter(
    (row) =>
      row.paymentId === null && row.paymentRef === null && !row.fromApi && mayBeReversal(row),
  );
  if (strays.length === 0) return rows;
  const placed = new Map<StatementRow, StatementRow>();
  for (const hold of rows) {
    const record =
      hold.category === 'charge' && !isExported(hold) ? records.named(hold) : undefined;
    const rest = record?.uncaptured;
    if (!rest || !isFor(hold, record, record.amount + rest)) continue;
    if (
      rows.some(
        (row) => row.paymentId === record.id && mayBeReversal(row) && isFor(row, record, -rest),
      )
    )
      continue;
    const stray = strays.find(
      (row) =>
        !placed.has(row) &&
        Math.abs(row.createdAt.getTime() - hold.createdAt.getTime()) < HOUR_MS &&
        isFor(row, record, -rest),
    );
    if (stray) placed.set(stray, { ...stray, paymentRef: record.sourceId, paymentId: record.id });
  }
  return rows.map((row) => placed.get(row) ?? row);
}

/**
 * Where a partial capture was booked as the whole hold and a reversal, each of the two rows is set
 * against its own part of the payment. Together they are then what was captured.
 */
export function withHoldSplit(family: Claim[]): Claim[] {
  const charge = family.find(
    ({ row, record }) => row.category === 'charge' && record && !namesAnotherSource(row, record),
  );
  const payment =
    charge?.record ?? family.find(({ row }) => row.category === CAPTURE_REVERSAL)?.record;
  if (!payment) return family;
  const { amount, uncaptured = 0 } = payment;
  const asPart = (claim: Claim, part: number): Claim => ({
    ...claim,
    // Where the charge is a row's source, it gives what was captured and not the row's own amount.
    row:
      claim.row.shopperAmount === amount && part > 0
        ? { ...claim.row, shopperAmount: part }
        : claim.row,
    record: { ...payment, amount: part, uncaptured: 0, sourceId: claim.row.sourceId },
  });
  const hold = charge && uncaptured > 0 ? asPart(charge, amount + uncaptured) : undefined;
  const isWhole = hold?.record !== undefined && !moneyFault(hold, hold.record);
  const rest = isWhole || !charge ? uncaptured : 0;
  const asRefund =
    isWhole && !family.some(({ row }) => row.category === CAPTURE_REVERSAL)
      ? family.find(
          (claim) =>
            !claim.record &&
            mayBeReversal(claim.row) &&
            !moneyFault(claim, { ...payment, amount: rest }),
        )
      : undefined;
  const isReversal = (claim: Claim): boolean =>
    claim === asRefund || claim.row.category === CAPTURE_REVERSAL;
  // A payments export gives what was authorised, and has no line for a reversal.
  const isExplained =
    family.some(isReversal) ||
    (charge !== undefined &&
      isInPaymentsExport(charge.row) &&
      isFor(charge.row, payment, amount + uncaptured));
  if (!isExplained) return family;
  return family.map((claim) => {
    if (isReversal(claim)) return asPart(claim, rest);
    return claim === charge && isWhole ? hold : claim;
  });
}

/** One of a partial capture's two rows without the other to explain it. */
export function holdFault({ row }: Claim, record: OurRecord): Fault | undefined {
  const { amount, uncaptured, currency } = record;
  if (row.category === CAPTURE_REVERSAL && amount === 0) return whole(row, 'other_amount');
  if (!uncaptured || row.category !== 'charge' || isFor(row, record, amount)) return undefined;
  return isFor(row, record, amount + uncaptured)
    ? { cause: 'hold_not_reversed', atStake: uncaptured, currency }
    : undefined;
}

/** The Dashboard's exports call the rest of a hold a refund. */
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
