import type Stripe from 'stripe';
import {
  isConfirmedByServer,
  type PaymentParams,
  type RefundOrder,
  type ProviderMetadata,
} from '../connector/objects.js';
import { toMetadata } from './stripe-objects.js';

export function createParameters(
  terms: PaymentParams,
  tags: ProviderMetadata,
): Stripe.PaymentIntentCreateParams {
  return {
    amount: terms.amount,
    currency: terms.currency,
    capture_method: terms.capture_method,
    customer: terms.customer,
    setup_future_usage: terms.setup_future_usage,
    ...methodChoice(terms),
    description: terms.description,
    receipt_email: terms.receipt_email,
    shipping: terms.shipping,
    statement_descriptor_suffix: terms.statement_descriptor_suffix,
    metadata: { ...terms.metadata, ...toMetadata(tags) },
  };
}

/** Stripe takes a list of methods or the automatic choice, never both. */
function methodChoice(terms: PaymentParams): Partial<Stripe.PaymentIntentCreateParams> {
  const { allowed_payment_method_types, return_url, off_session } = terms;
  if (allowed_payment_method_types) return { allowed_payment_method_types };
  // Stripe will not confirm on session without a return_url while a method that redirects is
  // possible. Off session it will, and `never` would rule out a saved method such as PayPal.
  const mustNotRedirect = isConfirmedByServer(terms) && return_url === undefined && !off_session;
  const allow_redirects = mustNotRedirect ? 'never' : 'always';
  return { automatic_payment_methods: { enabled: true, allow_redirects } };
}

export function confirmParameters(terms: PaymentParams): Stripe.PaymentIntentConfirmParams {
  const { payment_method, confirmation_token, off_session, return_url } = terms;
  return {
    payment_method,
    confirmation_token,
    off_session,
    return_url: return_url && inAscii(return_url),
  };
}

/** Stripe refuses a URL that is not encoded. One that is goes out as the merchant wrote it. */
function inAscii(url: string): string {
  return /^[!-~]+$/.test(url) ? url : new URL(url).href;
}

export function refundParameters(order: RefundOrder): Stripe.RefundCreateParams {
  return {
    payment_intent: order.intentId,
    // Always explicit: without an amount Stripe refunds everything.
    amount: order.amount,
    reason: order.reason ?? undefined,
    metadata: toMetadata(order.tags),
  };
}
