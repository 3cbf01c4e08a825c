import { Entity } from 'typeorm';
import { BooleanColumn, ExactColumn, TimeColumn } from '#db';

/** The Stripe account and mode that an account name stood for on first contact. */
@Entity('provider_accounts')
export class PinnedAccount {
  /** The name, such as `default`. */
  @ExactColumn({ primary: true }) id!: string;
  @ExactColumn() providerId!: string;
  @BooleanColumn() livemode!: boolean;
  /** The last key that was checked, so that a restart does not ask Stripe again. */
  @ExactColumn() keyDigest!: string;
  @TimeColumn() pinnedAt!: Date;
}
