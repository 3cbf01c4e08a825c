import type { Book } from '#ledger';
import { BALANCE_CORRECTION, SHOPPER_CATEGORIES } from '../rows/categories.js';
import type { MatchResult } from './matching.js';

/** The books that finance can put a row in. */
export const NAMEABLE_BOOKS = [
  'sales',
  'refunds',
  'disputes',
  'fees',
  'exchange_differences',
  'reserves',
  'payouts',
  'external',
  'other_activity',
] as const satisfies Book[];

/**
 * A book that a person named holds for as long as the row is a difference. The row then takes the
 * place of our record's posting, which is why it carries that record's money.
 */
export function withNamedBook(match: MatchResult): MatchResult {
  const { row, finding } = match;
  if (row.book === null || row.category === BALANCE_CORRECTION) return match;
  if (row.result !== 'difference') {
    return row.ruleId === null ? { row: { ...row, book: null }, finding } : match;
  }
  const category = SHOPPER_CATEGORIES.get(row.category);
  const ours = finding?.cause === 'reversal_not_recorded' ? null : finding?.ours;
  if (row.recordId === null || !category?.movement || !ours?.at) return match;
  const posted = { convertedAmount: category.sign * ours.amount, convertedCurrency: ours.currency };
  return { row: { ...row, ...posted }, finding };
}
