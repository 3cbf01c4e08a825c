import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, TextColumn, TimeColumn } from '#db';

@Entity('webhook_endpoints')
export class Endpoint {
  @ExactColumn({ primary: true }) id!: string;
  @ExactColumn() tenantId!: string;
  @TextColumn() url!: string;
  /** Kept whole, since signing needs it. Emptied when the endpoint is removed. */
  @ExactColumn() secret!: string;
  /** Every event up to this feed position has its delivery, or is older than the endpoint. */
  @IntegerColumn() queuedPosition!: number;
  @TimeColumn() createdAt!: Date;
  @TimeColumn({ nullable: true }) removedAt!: Date | null;
}
