import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, TimeColumn } from '#db';

@Entity('disputes')
export class Dispute {
  /** Stripe's id: a dispute only ever begins there. */
  @ExactColumn({ primary: true }) id!: string;
  @ExactColumn() paymentId!: string;
  @ExactColumn() tenantId!: string;
  @ExactColumn() account!: string;
  @ExactColumn() status!: string;
  @ExactColumn() reason!: string;
  /** May differ from the payment's amount. */
  @IntegerColumn() amount!: number;
  @ExactColumn() currency!: string;
  @TimeColumn({ nullable: true }) withdrawnAt!: Date | null;
  @TimeColumn({ nullable: true }) reinstatedAt!: Date | null;
  @TimeColumn() createdAt!: Date;
}
