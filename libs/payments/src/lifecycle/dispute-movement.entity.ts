import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, TimeColumn } from '#db';

/** One of a dispute's balance transactions, as it was posted. Never changed. */
@Entity('dispute_movements')
export class DisputeMovement {
  /** The balance transaction's id. */
  @ExactColumn({ primary: true }) id!: string;
  @ExactColumn() disputeId!: string;
  @ExactColumn({ primary: true }) account!: string;
  /** In the dispute's currency. Below zero for a withdrawal. */
  @IntegerColumn() amount!: number;
  @IntegerColumn() settledAmount!: number;
  @ExactColumn() settledCurrency!: string;
  @TimeColumn() createdAt!: Date;
}
