import { Entity } from 'typeorm';
import { ExactColumn, JsonColumn, TimeColumn } from '#db';

/** Stripe's balance at the start of a business day. It is read once, or a later gap would vanish in it. */
@Entity('opening_balances')
export class OpeningBalance {
  @ExactColumn({ primary: true }) account!: string;
  @ExactColumn({ primary: true }) day!: string;
  @JsonColumn() balances!: Record<string, number>;
  @TimeColumn() readAt!: Date;
}
