import type { TenantCaller } from '#access';
import type { Failure, ClientAction } from '#providers';
import { isFromCheckout } from '../lifecycle/identities.js';
import {
  amountRefundable,
  expiryOf,
  type Payment,
  type PaymentStatus,
  waitsOnShopper,
} from '../lifecycle/payment.entity.js';

/** A payment as the API shows it. */
export interface PaymentDto {
  id: string;
  object: 'payment';
  status: PaymentStatus;
  amount: number;
  amount_captured: number;
  amount_refunded: number;
  amount_refundable: number;
  currency: string;
  reference: string | null;
  capture_method: 'automatic' | 'manual';
  provider_id: string | null;
  customer: string | null;
  payment_method: string | null;
  description: string | null;
  metadata: Record<string, string>;
  failure: Failure | null;
  cancellation_reason: string | null;
  open_operation: 'capture' | 'cancel' | null;
  dispute_status: string | null;
  /** Finance has been asked to look, as when another amount moved than was asked for. */
  flagged: boolean;
  created_at: string;
  expires_at?: string;
  client_secret?: string | null;
  next_action?: object | null;
}

/** Without a `clientAction` the view holds no secret, and may be stored. */
export function toPaymentDto(payment: Payment, clientAction?: ClientAction): PaymentDto {
  const { status, terms } = payment;
  const view: PaymentDto = {
    id: payment.id,
    object: 'payment',
    status,
    amount: payment.amount,
    amount_captured: payment.amountCaptured,
    amount_refunded: payment.amountRefunded,
    amount_refundable: amountRefundable(payment),
    currency: payment.currency,
    reference: payment.reference,
    capture_method: terms.capture_method ?? 'automatic',
    provider_id: payment.providerId,
    customer: terms.customer ?? null,
    payment_method: payment.paymentMethod,
    description: terms.description ?? null,
    metadata: terms.metadata ?? {},
    // Until the intent is cancelled, a decline is not yet a failure.
    failure: status === 'pending' || status === 'processing' ? null : payment.failure,
    cancellation_reason: status === 'canceled' ? (payment.closing ?? 'provider') : null,
    open_operation: payment.action?.kind ?? null,
    dispute_status: payment.disputeStatus,
    flagged: payment.flag !== null,
    created_at: payment.createdAt.toISOString(),
  };
  if (!waitsOnShopper(payment)) return view;
  view.expires_at = expiryOf(payment).toISOString();
  if (!clientAction || payment.closing) return view;
  const next_action = status === 'requires_action' ? clientAction.nextAction : null;
  return { ...view, client_secret: clientAction.clientSecret, next_action };
}

/** A checkout token learns where the merchant's own payment stands, and not what was written on it. */
export function toPaymentDtoFor(
  caller: TenantCaller,
  payment: Payment,
  clientAction?: ClientAction,
): PaymentDto {
  const view = toPaymentDto(payment, clientAction);
  if (caller.role === 'merchant' || isFromCheckout(payment.tags)) return view;
  return { ...view, customer: null, payment_method: null, description: null, metadata: {} };
}

/** Says when a voucher that Stripe will not cancel lets go of its reference. */
export function standingVoucher(
  payment: Payment,
  now: Date,
): { detail: string; free_at: string | null } {
  const expiry = expiryOf(payment);
  const free_at = expiry > now ? expiry.toISOString() : null;
  const detail = free_at
    ? `Stripe will not cancel the voucher of ${payment.id}, which can be paid until ${free_at}. If it is not, the reference is free from then, as soon as Stripe confirms it`
    : `The voucher of ${payment.id} has expired. The reference is free once Stripe confirms that it was not paid, which can take some business days`;
  return { detail, free_at };
}
