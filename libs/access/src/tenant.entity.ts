import { Entity } from 'typeorm';
import { ExactColumn, TimeColumn } from '#db';

@Entity('tenants')
export class Tenant {
  @ExactColumn({ primary: true }) id!: string;
  @ExactColumn() name!: string;
  /** The Stripe account that takes its payments. */
  @ExactColumn() account!: string;
  @TimeColumn() createdAt!: Date;
}
