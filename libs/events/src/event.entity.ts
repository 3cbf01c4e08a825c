import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, TextColumn, TimeColumn } from '#db';

@Entity('events')
export class MerchantEvent {
  @ExactColumn({ primary: true }) id!: string;
  @ExactColumn() tenantId!: string;
  @ExactColumn() paymentId!: string;
  @IntegerColumn() paymentVersion!: number;
  @ExactColumn() type!: string;
  /** The object as JSON text. */
  @TextColumn() data!: string;
  @TimeColumn() createdAt!: Date;
}
