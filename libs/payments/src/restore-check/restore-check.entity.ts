import { Entity } from 'typeorm';
import { ExactColumn, TimeColumn } from '#db';

/**
 * The database has every payment and refund that the provider made for it before these times. A restore
 * rolls the times back too, so they also say where a recovery must begin.
 */
@Entity('restore_checks')
export class CheckedUntil {
  /** The account. */
  @ExactColumn({ primary: true }) id!: string;
  @TimeColumn({ name: 'intents_from' }) paymentsFrom!: Date;
  @TimeColumn() refundsFrom!: Date;
}
