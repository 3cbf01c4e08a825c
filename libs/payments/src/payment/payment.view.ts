import { type ErrorCode, problem } from '#core';
import { type Answer, NOT_KNOWN_YET } from '#idempotency';
import type { Failure, Prompt } from '#provider';
import {
  type Action,
  amountRefundable,
  isClosed,
  type Payment,
  type PaymentStatus,
  waitsOnShopper,
} from './payment.entity.js';

/** A payment as the API shows it. */
export interface PaymentView {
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
  created_at: string;
  expires_at?: string;
  client_secret?: string | null;
  next_action?: object | null;
}

/** Without a `prompt` the view holds no secret, and may be stored. */
export function paymentView(payment: Payment, prompt?: Prompt): PaymentView {
  const { status, terms } = payment;
  const view: PaymentView = {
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
    created_at: payment.createdAt.toISOString(),
  };
  if (!waitsOnShopper(payment)) return view;
  view.expires_at = payment.expiresAt.toISOString();
  if (!prompt || payment.closing) return view;
  const next_action = status === 'requires_action' ? prompt.nextAction : null;
  return { ...view, client_secret: prompt.clientSecret, next_action };
}

/** Whether the outcome of `POST /payments` is decided, and so stored. */
export function isDecided(payment: Payment): boolean {
  return payment.authorizedAt !== null || payment.status === 'succeeded' || isClosed(payment);
}

export function paymentAnswer(payment: Payment, prompt?: Prompt): Answer {
  if (isClosed(payment) && payment.authorizedAt === null) {
    return refusal('payment_failed', payment, 'The payment was cancelled. Nothing was charged.');
  }
  // A shopper can do nothing with a waiting payment that has no secret, or that is being closed.
  const isUnusable = waitsOnShopper(payment) && (!prompt || payment.closing !== null);
  if (payment.status === 'pending' || isUnusable) return notKnownYet(payment);
  return { status: 201, body: JSON.stringify(paymentView(payment, prompt)) };
}

/** The answer to a capture or a cancel. */
export function actionAnswer(
  payment: Payment,
  action: { kind: Action['kind']; operationId: string; amount?: number },
): Answer {
  if (payment.action?.operationId === action.operationId) {
    const waitsOnBank = action.kind === 'capture' && payment.status === 'processing';
    return waitsOnBank ? paymentAnswer(payment) : notKnownYet(payment);
  }
  // Another amount means that someone else captured it first, in Stripe's Dashboard.
  const isCaptured =
    payment.status === 'succeeded' &&
    payment.amountCaptured === (action.amount ?? payment.amountCaptured);
  if (action.kind === 'capture' ? isCaptured : isClosed(payment)) {
    return { status: 200, body: JSON.stringify(paymentView(payment)) };
  }
  return refusal(`${action.kind}_failed`, payment, `The payment is now ${payment.status}`);
}

function notKnownYet(payment: Payment): Answer {
  const body = JSON.stringify(paymentView(payment));
  return { status: NOT_KNOWN_YET, body, location: `/payments/${payment.id}` };
}

function refusal(code: ErrorCode, payment: Payment, otherwise: string): Answer {
  const detail = (payment.status === 'canceled' ? null : payment.failure?.message) ?? otherwise;
  const body = problem(code, detail, { payment: paymentView(payment) });
  return { status: body.status, body: JSON.stringify(body) };
}
