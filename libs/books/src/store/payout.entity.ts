import { format } from 'mysql2';
import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, JsonColumn, TextColumn, TimeColumn } from '#db';
import type { CategoryTotal } from '../rows/totals.js';

/**
 * `pending` until its rows have been added up; the provider never lists those of a `manual` payout.
 */
export const TIE_OUTS = ['tied', 'differs', 'pending', 'manual', 'returned'] as const;

export type TieOut = (typeof TIE_OUTS)[number];

/** A deposit in the bank, and how its rows add up. */
@Entity('payouts')
export class Payout {
  @ExactColumn({ primary: true }) id!: string;
  @ExactColumn({ primary: true }) account!: string;
  @IntegerColumn() amount!: number;
  @ExactColumn() currency!: string;
  @ExactColumn() status!: string;
  @ExactColumn() tieOut!: Exclude<TieOut, 'returned'>;
  @JsonColumn() categories!: CategoryTotal[];
  @TextColumn({ nullable: true }) failure!: string | null;
  @ExactColumn() arrivalOn!: string;
  @TimeColumn() createdAt!: Date;
  @TimeColumn({ nullable: true }) returnedAt!: Date | null;
}

export function netOf({ categories, currency }: Pick<Payout, 'categories' | 'currency'>): number {
  return categories.reduce((sum, total) => sum + (total.currency === currency ? total.net : 0), 0);
}

/** A payout that never reached the bank is not tied, however its rows add up. */
export function tieOutOf({ status, tieOut }: Payout): TieOut {
  return status === 'failed' || status === 'canceled' ? 'returned' : tieOut;
}

/** Commit it with any change to these payouts' rows, so that their sums are never stale. */
export function resetTieOuts(account: string, ids: string[]): string[] {
  const sql = `UPDATE payouts SET tie_out = 'pending', categories = '[]'
    WHERE id IN (?) AND account = ? AND tie_out IN ('tied', 'differs')`;
  return ids.length > 0 ? [format(sql, [[...new Set(ids)], account])] : [];
}
