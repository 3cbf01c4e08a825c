import { Entity } from 'typeorm';
import { ExactColumn, Queued, TimeColumn } from '#db';

export type DeliveryStatus = 'pending' | 'delivered' | 'failed';

/** One event on its way to one endpoint. Its id is `<event>:<endpoint>`. */
@Entity('webhook_deliveries')
export class Delivery extends Queued {
  @ExactColumn() eventId!: string;
  @ExactColumn() endpointId!: string;
  @ExactColumn() status!: DeliveryStatus;
  @TimeColumn() retryUntil!: Date;
  @TimeColumn({ nullable: true }) attemptedAt!: Date | null;
}
