import { Entity } from 'typeorm';
import { BooleanColumn, ExactColumn, IntegerColumn, JsonColumn, TextColumn, TimeColumn } from '#db';
import {
  type Failure,
  type MethodDetails,
  type PaymentParams,
  type ProviderMetadata,
  providerOf,
} from '#providers';
import { holdsMoney } from './dispute.status.js';
import type { SendCount, SendTimes } from './send-count.js';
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

export const MAX_REFERENCE_LENGTH = 200;

export type ClosingReason =
  | 'declined'
  | 'not_charged'
  | 'expired'
  | 'replaced'
  | 'requested'
  /** Its amount or currency was changed at the provider. */
  | 'altered'
  | 'attempts_exhausted'
  /** A retry that a restored database took for new. The payment that it repeats answers for it. */
  | 'duplicate';

export interface Capture extends SendCount, SendTimes {
  kind: 'capture';
  operationId: string;
  amount: number;
}

export interface Cancel {
  kind: 'cancel';
  operationId: string;
  /** A capture that was still open. It may yet land, so it is answered when the cancel is. */
  supersedes?: Capture;
}

export type Action = Capture | Cancel;

@Entity('payments')
export class Payment {
  @ExactColumn({ primary: true }) id!: string;
  /** Goes up by one with each commit to the payment, its refunds or its disputes. */
  @IntegerColumn() version!: number;
  /** Of the latest commit: see `Version`. */
  @IntegerColumn() nonce!: number;
  @ExactColumn() tenantId!: string;
  @ExactColumn() account!: string;
  @ExactColumn() operationId!: string;
  @ExactColumn() origin!: 'api' | 'import';
  @ExactColumn() status!: PaymentStatus;
  @IntegerColumn() amount!: number;
  @ExactColumn() currency!: string;
  @IntegerColumn() amountCaptured!: number;
  @IntegerColumn() amountRefunded!: number;
  /** The sum of every refund that has not failed, whether or not it has succeeded yet. */
  @IntegerColumn() amountReserved!: number;
  @ExactColumn({ nullable: true }) reference!: string | null;
  /** Null while another live payment has its reference or key, which only an import or a recovery can cause. */
  @IntegerColumn({ nullable: true }) claimsReference!: 1 | null;
  /** With `providerMetadata`, all that is sent to the provider. Fixed for as long as it may be sent. */
  @JsonColumn({ name: 'terms' }) params!: PaymentParams;
  @JsonColumn({ name: 'tags' }) providerMetadata!: ProviderMetadata;
  @ExactColumn({ nullable: true }) providerId!: string | null;
  @ExactColumn({ nullable: true }) chargeId!: string | null;
  @ExactColumn({ nullable: true }) paymentMethod!: string | null;
  @JsonColumn({ nullable: true }) methodDetails!: MethodDetails | null;
  /** A copy of the one in `params`, to find the payment by. */
  @ExactColumn({ nullable: true }) customer!: string | null;
  /** The receipt's address, as `searchableEmail` gives it. Shown only to staff. */
  @ExactColumn({ nullable: true }) email!: string | null;
  /** Likewise the latest charge's billing address. Null if it is the receipt's. */
  @ExactColumn({ nullable: true }) billingEmail!: string | null;
  @JsonColumn({ nullable: true }) failure!: Failure | null;
  /** What the connector has to remember. Nothing else reads it. */
  @JsonColumn({ nullable: true }) providerState!: object | null;
  /**
   * Above 0 once the open capture has had a second key. A 0.1.0 replica records that here and not in
   * `providerState`, and neither version may then take a replayed refusal as proof of failure.
   */
  @IntegerColumn() keyRound!: number;
  /** Once set, the only call that is sent for it is a cancel. */
  @ExactColumn({ nullable: true }) closing!: ClosingReason | null;
  @JsonColumn({ nullable: true }) cancelRefusal!: CancelRefusal | null;
  /** The one capture or cancel that is open. */
  @JsonColumn({ nullable: true }) action!: Action | null;
  @ExactColumn({ nullable: true }) disputeStatus!: string | null;
  /** What its disputes keep from being refunded. Null unless this version has recorded one that holds money. */
  @IntegerColumn({ nullable: true }) amountDisputed!: number | null;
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
  /** When the shopper's approval last made it `pending` again. */
  @TimeColumn({ nullable: true }) approvedAt!: Date | null;
  @TimeColumn({ nullable: true }) authorizedAt!: Date | null;
  /** When the hold runs out, if the provider says. */
  @TimeColumn({ nullable: true }) captureBefore!: Date | null;
  @TimeColumn({ nullable: true }) succeededAt!: Date | null;
  /** For an import after a close: what moved before this time is in closed months, and is not posted. */
  @TimeColumn({ nullable: true }) booksFrom!: Date | null;
  @TimeColumn({ nullable: true }) flaggedAt!: Date | null;
  /** Once set, the books store no description for it. */
  @TimeColumn({ nullable: true }) erasedAt!: Date | null;
  /** False from an erasure until the next commit, which may bring more, such as a refund's metadata. */
  @BooleanColumn() hasPersonalData!: boolean;
  @TimeColumn() createdAt!: Date;
}

export function isClosed({ status }: Pick<Payment, 'status'>): boolean {
  return status === 'failed' || status === 'canceled';
}

export function isFinal(payment: Pick<Payment, 'status'>): boolean {
  return payment.status === 'succeeded' || isClosed(payment);
}

export function waitsOnShopper({ status }: Pick<Payment, 'status'>): boolean {
  return status === 'requires_payment_method' || status === 'requires_action';
}

/** Its status for a refusal. Calling a duplicate cancelled would hide that its original may be paid. */
export function statusInWords({ id, status, closing }: Payment): string {
  return closing === 'duplicate'
    ? `a duplicate of a payment that a restore had lost. GET /payments/${id} gives that payment`
    : status;
}

export function canBeCharged(payment: Payment): boolean {
  return providerOf(payment.account).payments.canBeCharged(payment);
}

/** Final, with no hold left to release. */
export function isFinished(payment: Payment): boolean {
  if (!isClosed(payment)) return isFinal(payment);
  return !providerOf(payment.account).payments.mayStillHold(payment);
}

/** When its latest charge window opened. */
export function pendingSince({ approvedAt, createdAt }: Payment): Date {
  return approvedAt ?? createdAt;
}

/** Pending, and inside its charge window. */
export function isCharging({ status, confirmBy }: Payment, now: Date): boolean {
  return status === 'pending' && now < confirmBy;
}

/** Pending, with nothing left to do but close it or find that it was paid. */
export function isOverdue(payment: Payment, now: Date): boolean {
  return payment.status === 'pending' && (payment.closing !== null || now >= payment.confirmBy);
}

/** Whether a newer payment for its reference may have it closed. */
export function isReplaceable(payment: Payment, now: Date): boolean {
  return waitsOnShopper(payment) || isOverdue(payment, now);
}

export function hasExpired(payment: Payment, now: Date): boolean {
  return waitsOnShopper(payment) && now >= expiryOf(payment);
}

/** Its closing has begun, or its time is up. */
export function mustClose(payment: Payment, now: Date): boolean {
  return payment.closing !== null || isOverdue(payment, now) || hasExpired(payment, now);
}

/** When a payment that waits on the shopper is closed. */
export function expiryOf({ status, expiresAt, providerDeadline, tokenExpiresAt }: Payment): Date {
  if (status === 'requires_action') return providerDeadline ?? expiresAt;
  return tokenExpiresAt && tokenExpiresAt < expiresAt ? tokenExpiresAt : expiresAt;
}

/** The shopper holds a voucher that the provider will not cancel. */
export function hasStandingVoucher({ status, providerDeadline, cancelRefusal }: Payment): boolean {
  return status === 'requires_action' && providerDeadline !== null && cancelRefusal !== null;
}

/** Says when a voucher that cannot be cancelled frees its reference. */
export function standingVoucher(
  payment: Payment,
  now: Date,
): { detail: string; free_at: string | null } {
  const provider = providerOf(payment.account).name;
  const expiry = expiryOf(payment);
  const free_at = expiry > now ? expiry.toISOString() : null;
  const detail = free_at
    ? `${provider} will not cancel the voucher of ${payment.id}, which can be paid until ${free_at}. If it is not, the reference is free from then, as soon as ${provider} confirms it`
    : `The voucher of ${payment.id} has expired. The reference is free once ${provider} confirms that it was not paid, which can take some business days`;
  return { detail, free_at };
}

/** Whether a card has failed in the browser between two reads of a payment. */
export function isNewTry(before: Payment | undefined, payment: Payment): boolean {
  if (!waitsOnShopper(payment) || payment.closing) return false;
  if (payment.failure && payment.failure.code !== before?.failure?.code) return true;
  // A voucher has a charge that is still pending.
  return payment.chargeId !== (before?.chargeId ?? null) && payment.providerDeadline === null;
}

export function openCapture({ action }: Payment): Capture | undefined {
  return action?.kind === 'capture' ? action : undefined;
}

/** The captures and cancels that have no response yet. */
export function openActions({ action }: Payment): Action[] {
  if (!action) return [];
  return action.kind === 'cancel' && action.supersedes ? [action, action.supersedes] : [action];
}

/** The operation that carries the payment's due time. Every payment that is not finished has one. */
export function dueOperationId(payment: Payment): string | undefined {
  return isFinished(payment) ? undefined : (payment.action?.operationId ?? payment.operationId);
}

export function amountRefundable(payment: Payment): number {
  return Math.max(0, amountUnrefunded(payment) - amountHeldByDisputes(payment));
}

/** A replica of the previous version changes `disputeStatus` alone, so that has the last word. */
export function amountHeldByDisputes({
  disputeStatus,
  amountDisputed,
  amountCaptured,
}: Payment): number {
  if (disputeStatus === null || disputeStatus === 'won') return 0;
  return amountDisputed ?? (holdsMoney(disputeStatus) ? amountCaptured : 0);
}

export function amountUnrefunded({ amountCaptured, amountReserved }: Payment): number {
  // A refund made at the provider can arrive while one of ours holds the same money.
  return Math.max(0, amountCaptured - amountReserved);
}
