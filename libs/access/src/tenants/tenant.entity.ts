import { Entity } from 'typeorm';
import { BooleanColumn, ExactColumn, TimeColumn } from '#db';

@Entity('tenants')
export class Tenant {
  @ExactColumn({ primary: true }) id!: string;
  @ExactColumn() name!: string;
  /** The provider account that takes its payments. */
  @ExactColumn() account!: string;
  /** Set before its first payment. It cannot then move to another account. */
  @BooleanColumn() isPinned!: boolean;
  @TimeColumn() createdAt!: Date;
}
