import type { DisputeMovement } from '#payments';
import { scaled } from '#core';
import type { Cause } from './causes.js';
import type { Finding, Side } from './finding.js';
import type { ShopperCategory } from '../rows/categories.js';
import type { OurRecord } from './our-records.js';
import { isExported, type StatementRow } from '../rows/row.entity.js';

// The provider rounds the rate that it shows, so allow one part in ten thousand.
const RATE_TOLERANCE = 10_000;

export type Mismatch = Pick<Finding, 'cause' | 'atStake' | 'currency'> & { theirs?: Partial<Side> };

/** A row of a payment, with the record that it seems to be. */
export interface Candidate {
  row: StatementRow;
  category: ShopperCategory;
  record: OurRecord | undefined;
  /** The movement of its dispute that it seems to be. */
  movement?: DisputeMovement;
}

export function namesAnotherSource(row: StatementRow, record: OurRecord): boolean {
  if (row.linkedId === record.id || record.postedAt === null) return false;
  return row.sourceId !== null && row.sourceId !== record.sourceId;
}

export function moneyMismatch(
  { row, category }: Candidate,
  record: OurRecord,
): Mismatch | undefined {
  const { currency, amount } = record;
  const isConverted = row.currency !== currency;
  if (row.shopperCurrency !== null && row.shopperCurrency !== currency) {
    const theirs = { amount: row.shopperAmount ?? amount, currency: row.shopperCurrency };
    return { cause: 'other_currency', atStake: amount, currency, theirs };
  }
  if (isConverted && row.fromApi && row.exchangeRate === null) {
    return { cause: 'other_currency', atStake: amount, currency };
  }
  const stated = isConverted ? row.shopperAmount : category.sign * row.gross;
  // A payments export gives what was authorised, which is more than a partial capture.
  const mayBePartial = isConverted && isExported(row) && (stated ?? 0) > amount;
  if (stated !== null && stated !== amount && !mayBePartial) {
    const theirs = { amount: stated, currency };
    return { cause: 'other_amount', atStake: Math.abs(stated - amount), currency, theirs };
  }
  if (!isConverted || row.exchangeRate === null) return undefined;
  const expected = misconversion(category.sign * amount, row.exchangeRate, row.gross);
  if (expected === undefined) return undefined;
  return { cause: 'misconverted', atStake: Math.abs(expected - row.gross), currency: row.currency };
}

/** What `amount` should settle as at the provider's own rate, if `settled` is not that. */
export function misconversion(amount: number, rate: string, settled: number): number | undefined {
  const [units = '', fraction = ''] = rate.split('.');
  const expected = scaled(amount, BigInt(units + fraction), 10n ** BigInt(fraction.length));
  const isClose = (Math.abs(expected - settled) - 1) * RATE_TOLERANCE <= Math.abs(settled);
  return isClose ? undefined : expected;
}

export function whole(row: StatementRow, cause: Cause): Mismatch {
  return { cause, atStake: Math.abs(row.gross), currency: row.currency };
}
