import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, JsonColumn, TimeColumn } from '#db';

/** One row for each order, so a newer token takes the older one's place. */
@Entity('checkout_tokens')
export class CheckoutToken {
  @ExactColumn({ primary: true }) tenantId!: string;
  @ExactColumn({ primary: true }) reference!: string;
  @ExactColumn() secretDigest!: string;
  /** The payment's fields, as the shop's server fixed them. */
  @JsonColumn() terms!: object;
  @TimeColumn() expiresAt!: Date;
}

@Entity('checkout_attempts')
export class CheckoutAttempt {
  @ExactColumn({ primary: true }) tokenDigest!: string;
  @IntegerColumn({ primary: true }) number!: number;
  @TimeColumn() expiresAt!: Date;
}
