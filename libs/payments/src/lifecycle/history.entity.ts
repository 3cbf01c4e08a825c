import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, TextColumn, TimeColumn } from '#db';
import type { PaymentStatus } from './payment.entity.js';

export type Actor = 'request' | 'webhook' | 'reconciler' | 'finance' | 'recovery';

/** One commit to a payment: who tried what, what came of it, and the status that it left. */
@Entity('payment_history')
export class HistoryEntry {
  @ExactColumn({ primary: true }) paymentId!: string;
  @IntegerColumn({ primary: true }) version!: number;
  @ExactColumn({ nullable: true }) operationId!: string | null;
  @ExactColumn() actor!: Actor;
  @ExactColumn() step!: string;
  @ExactColumn() result!: 'ok' | 'refused' | 'not_run' | 'unknown';
  @TextColumn({ nullable: true }) detail!: string | null;
  @ExactColumn({ nullable: true }) providerRequestId!: string | null;
  @ExactColumn() status!: PaymentStatus;
  /** Random, so that a writer can recognise its own row. */
  @IntegerColumn() nonce!: number;
  @TimeColumn() createdAt!: Date;
}

export type HistoryNote = Omit<
  HistoryEntry,
  'paymentId' | 'version' | 'status' | 'nonce' | 'createdAt'
>;
