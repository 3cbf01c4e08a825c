import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, JsonColumn, TextColumn, TimeColumn } from '#db';
import type { Failure, PaymentParams, ProviderMetadata } from '#providers';
import type { SendCount } from './send-count.js';
import type { CancelRefusal } from './cancel-refusal.js';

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

export type ClosingReason =
  | 'declined'
  | 'not_charged'
  | 'expired'
  | 'replaced'
  | 'requested'
  /** The intent's amount or currency was changed at Stripe. */
  | 'altered'
  | 'attempts_exhausted'
  /** A retry that a restored database took for new. The payment that it repeats answers for it. */
  | 'duplicate';

export interface Capture extends SendCount {
  kind: 'capture';
  operationId: string;
  amount: number;
}

export interface Cancel {
  kind: 'cancel';
  operationId: string;
  /** A capture that was still open. It may yet land, so it has its answer when the cancel does. */
  supersedes?: Capture;
}

export type Action = Capture | Cancel;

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
  @JsonColumn() terms!: PaymentParams;
  @JsonColumn() tags!: ProviderMetadata;
  @ExactColumn({ nullable: true }) providerId!: string | null;
  @ExactColumn({ nullable: true }) chargeId!: string | null;
  @ExactColumn({ nullable: true }) paymentMethod!: string | null;
  @JsonColumn({ nullable: true }) failure!: Failure | null;
  /** Ends each Stripe key. Moves on when Stripe has stored an answer that leads nowhere. */
  @IntegerColumn() keyRound!: number;
  /** Once set, the intent is cancelled and never confirmed or captured. */
  @ExactColumn({ nullable: true }) closing!: ClosingReason | null;
  @JsonColumn({ nullable: true }) cancelRefusal!: CancelRefusal | null;
  /** The one capture or cancel that is open. */
  @JsonColumn({ nullable: true }) action!: Action | null;
  @ExactColumn({ nullable: true }) disputeStatus!: string | null;
  /** Why a person should look at it, with a line for each reason. */
  @TextColumn({ nullable: true }) flag!: string | null;
  /** The end of the charge window. */
  @TimeColumn() confirmBy!: Date;
  /** The end of the wait for the shopper. */
  @TimeColumn() expiresAt!: Date;
  /** When a voucher or microdeposits run out, or when `processing` has taken far too long. */
  @TimeColumn({ nullable: true }) providerDeadline!: Date | null;
  /** Once a checkout token has made it or read its secret: when the order's newest token expires. */
  @TimeColumn({ nullable: true }) tokenExpiresAt!: Date | null;
  /** Cards that the browser tried with the client secret, as far as they have been counted. */
  @IntegerColumn() failedTries!: number;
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

/** Pending, and inside its charge window. */
export function isCharging({ status, confirmBy }: Payment, now: Date): boolean {
  return status === 'pending' && now < confirmBy;
}

/** Pending, with nothing left to do but close it or find that it was paid. */
export function isOverdue(payment: Payment, now: Date): boolean {
  return payment.status === 'pending' && (payment.closing !== null || now >= payment.confirmBy);
}

/** When a payment that waits on the shopper is closed. */
export function expiryOf({ status, expiresAt, providerDeadline, tokenExpiresAt }: Payment): Date {
  if (status === 'requires_action') return providerDeadline ?? expiresAt;
  return tokenExpiresAt && tokenExpiresAt < expiresAt ? tokenExpiresAt : expiresAt;
}

/** The shopper holds a voucher that Stripe will not cancel. */
export function hasStandingVoucher({ status, providerDeadline, cancelRefusal }: Payment): boolean {
  return status === 'requires_action' && providerDeadline !== null && cancelRefusal !== null;
}

/** The captures and cancels that have no answer yet. */
export function openActions({ action }: Payment): Action[] {
  if (!action) return [];
  return action.kind === 'cancel' && action.supersedes ? [action, action.supersedes] : [action];
}

/** The operation that carries the payment's due time. Every payment that is not final has one. */
export function dueOperationId(payment: Payment): string | undefined {
  return isFinal(payment) ? undefined : (payment.action?.operationId ?? payment.operationId);
}

export function amountRefundable({ amountCaptured, amountReserved }: Payment): number {
  // A refund made at Stripe can arrive while one of ours holds the same money.
  return Math.max(0, amountCaptured - amountReserved);
}
