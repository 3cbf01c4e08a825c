import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, JsonColumn, TextColumn, TimeColumn } from '#db';
import type { Failure, PaymentTerms, Tags } from '#provider';
import type { SendCount } from '../send-count.js';

export const PAYMENT_STATUSES = [
  'pending',
  'requires_payment_method',
  'requires_action',
  'processing',
  'requires_capture',
  'succeeded',
  'failed',
  'canceled',
] as const;

export type PaymentStatus = (typeof PAYMENT_STATUSES)[number];

export type ClosingReason = 'declined' | 'not_charged' | 'expired' | 'replaced' | 'requested';

export interface Capture extends SendCount {
  kind: 'capture';
  operationId: string;
  amount: number;
}

export type Action = Capture | { kind: 'cancel'; operationId: string };

@Entity('payments')
export class Payment {
  @ExactColumn({ primary: true }) id!: string;
  /** Goes up by one with each commit to the payment, its refunds or its disputes. */
  @IntegerColumn() version!: number;
  @ExactColumn() tenantId!: string;
  @ExactColumn() account!: string;
  @ExactColumn() operationId!: string;
  @ExactColumn() status!: PaymentStatus;
  @IntegerColumn() amount!: number;
  @ExactColumn() currency!: string;
  @IntegerColumn() amountCaptured!: number;
  @IntegerColumn() amountRefunded!: number;
  /** The sum of every refund that has not failed, whether or not it has succeeded yet. */
  @IntegerColumn() amountReserved!: number;
  @ExactColumn({ nullable: true }) reference!: string | null;
  /** With `tags`, all that is sent to Stripe. Fixed at the claim. */
  @JsonColumn() terms!: PaymentTerms;
  @JsonColumn() tags!: Tags;
  @ExactColumn({ nullable: true }) providerId!: string | null;
  @ExactColumn({ nullable: true }) chargeId!: string | null;
  @ExactColumn({ nullable: true }) paymentMethod!: string | null;
  @JsonColumn({ nullable: true }) failure!: Failure | null;
  /** Ends each Stripe key. Moves on when Stripe has stored an answer that leads nowhere. */
  @IntegerColumn() keyRound!: number;
  /** Once set, the intent is cancelled and never confirmed or captured. */
  @ExactColumn({ nullable: true }) closing!: ClosingReason | null;
  /** The one capture or cancel that is open. */
  @JsonColumn({ nullable: true }) action!: Action | null;
  @ExactColumn({ nullable: true }) disputeStatus!: string | null;
  /** Why a person should look at it. */
  @TextColumn({ nullable: true }) flag!: string | null;
  /** The end of the charge window. */
  @TimeColumn() confirmBy!: Date;
  /** The end of the wait for the shopper. */
  @TimeColumn() expiresAt!: Date;
  @TimeColumn({ nullable: true }) authorizedAt!: Date | null;
  @TimeColumn({ nullable: true }) succeededAt!: Date | null;
  @TimeColumn({ nullable: true }) flaggedAt!: Date | null;
  @TimeColumn() createdAt!: Date;
}

export function isClosed({ status }: Payment): boolean {
  return status === 'failed' || status === 'canceled';
}

export function isFinal(payment: Payment): boolean {
  return payment.status === 'succeeded' || isClosed(payment);
}

export function waitsOnShopper({ status }: Payment): boolean {
  return status === 'requires_payment_method' || status === 'requires_action';
}

/** The operation that carries the payment's due time. Every payment that is not final has one. */
export function dueOperationId(payment: Payment): string | undefined {
  return isFinal(payment) ? undefined : (payment.action?.operationId ?? payment.operationId);
}

export function amountRefundable({ amountCaptured, amountReserved }: Payment): number {
  // A refund made at Stripe can arrive while one of ours holds the same money.
  return Math.max(0, amountCaptured - amountReserved);
}
