import { Entity } from 'typeorm';
import { ExactColumn, Queued, TimeColumn } from '#db';
import type { AccountEvent } from '#payments';

/** An event of Stripe's that may hold news, under Stripe's id. Its payload is not kept. */
@Entity('provider_events')
export class InboxEvent extends Queued implements AccountEvent {
  @ExactColumn() account!: string;
  @ExactColumn() subject!: 'intent' | 'refund' | 'dispute';
  @ExactColumn() objectId!: string;
  @ExactColumn() intentId!: string;
  @ExactColumn({ nullable: true }) hintedStatus!: string | null;
  @ExactColumn() source!: 'webhook' | 'sweep';
  @TimeColumn() receivedAt!: Date;
}
