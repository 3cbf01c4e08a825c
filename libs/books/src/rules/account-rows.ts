import { type Finding, ofRow } from '../matching/finding.js';
import { type Categorised, defaultBookOf, SHOPPER_CATEGORIES } from '../rows/categories.js';
import type { CategoryRule } from './rule.entity.js';
import type { Judgement } from '../matching/matching.js';
import type { StatementRow } from '../rows/row.entity.js';

/** Whether rows of the category are explained only by a person's word, or a rule. */
export function needsAcceptance(row: Categorised): boolean {
  const book = defaultBookOf(row) ?? 'other_activity';
  return book === 'other_activity' && !SHOPPER_CATEGORIES.has(row.category);
}

/** Decides on a row that no record of ours can answer for, once matching has classified it. */
export function judgeAccountRow(judgement: Judgement, rules: CategoryRule[]): Judgement {
  const { finding } = judgement;
  // A rule's book holds only for as long as the rule accepts the row.
  const row = judgement.row.ruleId ? { ...judgement.row, book: null, ruleId: null } : judgement.row;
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

/** By when we first read the row, so that judging it again gives the same result. */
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
