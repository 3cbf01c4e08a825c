import { type Finding, ofRow } from '../matching/finding.js';
import { type Categorised, defaultBookOf, SHOPPER_CATEGORIES } from '../rows/categories.js';
import type { CategoryRule } from './rule.entity.js';
import type { MatchResult } from '../matching/matching.js';
import type { StatementRow } from '../rows/row.entity.js';

/** Whether such a row is a difference until a person or a rule accepts it. */
export function needsAcceptance(row: Categorised): boolean {
  const book = defaultBookOf(row) ?? 'other_activity';
  return book === 'other_activity' && !SHOPPER_CATEGORIES.has(row.category);
}

/** For a row that needs no record of ours: accepts it by a rule, or raises it. */
export function applyRules(match: MatchResult, rules: CategoryRule[]): MatchResult {
  const { finding } = match;
  // A rule's book holds only for as long as the rule accepts the row.
  const row = match.row.ruleId ? { ...match.row, book: null, ruleId: null } : match.row;
  if (finding && finding.cause !== 'unknown_category') return { row, finding };
  if (row.category === 'payout_reversal') return { row, finding: returnedPayout(row) };
  if (!needsAcceptance(row)) return { row, finding };
  const rule = rules.find((one) => accepts(one, row));
  if (rule) return { row: { ...row, result: 'classified', book: rule.book, ruleId: rule.id } };
  return {
    row: { ...row, result: 'difference' },
    finding: finding ?? ofRow(row, 'other_activity', row.id),
  };
}

/** Goes by when we first read the row, so that matching it again gives the same result. */
function accepts(rule: CategoryRule, row: StatementRow): boolean {
  const size = Math.max(Math.abs(row.gross), Math.abs(row.gross - (row.fee ?? 0)));
  return (
    rule.category === row.category &&
    rule.currency === row.currency &&
    size <= rule.maxAmount &&
    rule.createdAt <= row.addedAt &&
    (rule.revokedAt === null || row.addedAt < rule.revokedAt)
  );
}

/** Provisional, because the payout itself gives the bank's reason when it is read. */
function returnedPayout(row: StatementRow): Finding {
  const finding = ofRow(row, 'payout_returned', `payout ${row.sourceId ?? row.id}`);
  return { ...finding, recordId: row.sourceId, provisional: true };
}
