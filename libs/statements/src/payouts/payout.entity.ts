import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, JsonColumn, TextColumn, TimeColumn } from '#db';
import type { CategoryTotal } from '../books/totals.js';

/** `pending` until Stripe lists the rows; it never does for a `manual` payout. */
export const TIE_OUTS = ['tied', 'differs', 'pending', 'manual'] as const;

export type TieOut = (typeof TIE_OUTS)[number];

/** A deposit in the bank, and how its rows add up. */
@Entity('payouts')
export class Payout {
  @ExactColumn({ primary: true }) id!: string;
  @ExactColumn() account!: string;
  @IntegerColumn() amount!: number;
  @ExactColumn() currency!: string;
  @ExactColumn() status!: string;
  @ExactColumn() tieOut!: TieOut;
  @JsonColumn() categories!: CategoryTotal[];
  @TextColumn({ nullable: true }) failure!: string | null;
  @ExactColumn() arrivalOn!: string;
  @TimeColumn() createdAt!: Date;
  @TimeColumn({ nullable: true }) returnedAt!: Date | null;
}

export function netOf({ categories, currency }: Pick<Payout, 'categories' | 'currency'>): number {
  return categories.reduce((sum, total) => sum + (total.currency === currency ? total.net : 0), 0);
}
