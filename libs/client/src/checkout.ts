import { type Intentions, keepIntentions, type KeyStorage, newIntention } from './intention.js';
import { follow, isClosed, takePayment, waitsOnShopper } from './payments.js';
import type { Payment, PaymentResult, Schemas, Unpaid } from './results.js';
import { connect, type ConnectionOptions, type Send, sleep } from './transport.js';

export interface CheckoutOptions extends ConnectionOptions {
  /** From `POST /checkout-tokens`. */
  token: string;
  reference: string;
  /** The price that the page shows. The service refuses it if the token has another. */
  amount: number;
  currency: string;
  /** `localStorage` by default. */
  storage?: KeyStorage;
}

export type Method = { payment_method: string } | { confirmation_token: string };

export interface Checkout {
  /**
   * Pays for the order, or joins the payment that it already has. Safe to call at any time. With no
   * method, the result is `needs_method`, with a client secret for Stripe.js to confirm.
   */
  pay(method?: Method): Promise<PaymentResult>;
  /** Where the order stands. Call it when the page loads, and after Stripe.js has acted. */
  resume(): Promise<PaymentResult | Unpaid>;
}

type Request = Schemas['PaymentRequest'];

// A shopper who comes back later than this is not charged for a click that never reached us.
const RESEND_WITHIN_MS = 5 * 60_000;
// The service asks Stripe about a waiting payment at most once a second.
const REFRESH_MS = 1_100;

export function createCheckout(options: CheckoutOptions): Checkout {
  const { url, token, reference, amount, currency, storage } = options;
  const intentions = keepIntentions(`payonce ${url} ${reference}`, storage);
  let paying: Promise<PaymentResult> | undefined;
  return {
    pay(method) {
      const request = { reference, amount, currency, ...method };
      paying ??= pay(connect(options, token), intentions, request).finally(() => {
        paying = undefined;
      });
      return paying;
    },
    resume: () => resume(connect(options, token), intentions),
  };
}

async function pay(send: Send, intentions: Intentions, request: Request): Promise<PaymentResult> {
  const { key, sent, open } = intentions.current();
  intentions.replace(key, { key, sent: true, open: { request, atMs: Date.now() } });
  const { result, isAnothers } = await attempt(send, intentions, { key, sent, request });

  // The key is spent, on a payment that took no money and will not use this card. Under a new key
  // the service closes that payment before it starts the next, so both cannot be paid.
  const hasMethod = request.payment_method ?? request.confirmation_token;
  const failedChallenge = sent && hasMethod && result.outcome === 'needs_method';
  const isSpent =
    result.outcome === 'declined'
      ? isAnothers || (sent && !open)
      : failedChallenge || (isAnothers && waitsOnShopper(result));
  if (!isSpent) return result;
  intentions.replace(key, newIntention());
  return pay(send, intentions, request);
}

async function resume(send: Send, intentions: Intentions): Promise<PaymentResult | Unpaid> {
  const { key, open } = intentions.current();
  if (open && Date.now() - open.atMs < RESEND_WITHIN_MS) {
    return (await attempt(send, intentions, { key, sent: true, request: open.request })).result;
  }
  let result = await look(send, '');
  if (result.outcome !== 'unpaid' && waitsOnShopper(result)) {
    // That look may date from just before the shopper finished with their bank.
    await sleep(REFRESH_MS);
    result = await look(send, '');
  }
  return result;
}

/** Sends under the saved key, and saves what that showed. */
async function attempt(
  send: Send,
  intentions: Intentions,
  { key, sent, request }: { key: string; sent?: boolean; request: Request },
): Promise<{ result: PaymentResult; isAnothers: boolean }> {
  let result = await takePayment(send, request, key, sent);
  // A stored answer shows a hold as it was, and the shop may have released it since.
  if (sent && result.outcome === 'authorized') result = await follow(send, result.payment.id);
  const code = 'problem' in result && result.problem?.code;
  // The key went out earlier with another card or price, or the order was paid at another price.
  const isAnothers = code === 'idempotency_key_reused';
  if (isAnothers || code === 'reference_in_use') {
    const found = await look(send, isAnothers ? `?idempotency_key=${key}` : '');
    result = found.outcome === 'unpaid' ? { outcome: 'unknown' } : found;
  }
  if (result.outcome === 'declined') intentions.replace(key, newIntention());
  else if (result.outcome !== 'unknown') {
    intentions.replace(key, { key, sent: result.outcome !== 'refused' });
  }
  return { result, isAnothers };
}

/** Follows the order's live payment, or else its last. A token lists only its own order's. */
async function look(send: Send, query: string): Promise<PaymentResult | Unpaid> {
  const { body, problem } = await send<{ data?: Payment[] }>({ path: `/payments${query}` });
  if (!body?.data) return { outcome: 'unknown', problem };
  const payment = body.data.find((one) => !isClosed(one)) ?? body.data[0];
  return payment ? follow(send, payment.id) : { outcome: 'unpaid' };
}
