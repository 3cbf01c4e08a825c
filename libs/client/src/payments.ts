import type { Payment, PaymentResult, Schemas, WaitingPayment } from './results.js';
import { type Send, withoutAnswer } from './transport.js';

const OUTCOMES = {
  pending: undefined,
  requires_payment_method: 'needs_method',
  requires_action: 'needs_action',
  processing: 'processing',
  requires_capture: 'authorized',
  succeeded: 'paid',
  failed: 'declined',
  canceled: 'declined',
} as const satisfies Record<Payment['status'], PaymentResult['outcome'] | undefined>;

export function paymentPath(id: string): string {
  return `/payments/${encodeURIComponent(id)}`;
}

export function waitsOnShopper({ outcome }: PaymentResult): boolean {
  return outcome === 'needs_action' || outcome === 'needs_method';
}

export function isClosed({ status }: Payment): boolean {
  return OUTCOMES[status] === 'declined';
}

/** Asks for a payment. If the order already has one at the same price, that one is the answer. */
export async function takePayment(
  send: Send,
  request: Schemas['PaymentRequest'],
  key: string,
  wasSent = false,
): Promise<PaymentResult> {
  const reply = await send<Payment>({ path: '/payments', body: request, key });
  const inDoubt = wasSent || reply.inDoubt;
  const { code, payment } = reply.problem ?? {};
  if (code === 'reference_in_use' && payment && hasPrice(payment, request)) {
    const standing = await follow(send, payment.id);
    // The standing payment's failure frees the order, and says nothing about this request.
    return standing.outcome === 'declined' ? takePayment(send, request, key, inDoubt) : standing;
  }
  const own = code === 'payment_failed' ? payment : reply.body;
  return resultOf(own) ?? withoutAnswer({ ...reply, inDoubt });
}

/** Reads a payment until it is no longer unknown. */
export async function follow(send: Send, id: string): Promise<PaymentResult> {
  const isSettled = (payment: Payment): boolean => resultOf(payment) !== undefined;
  const { body, problem } = await send({ path: paymentPath(id), isSettled });
  return resultOf(body) ?? { outcome: 'unknown', problem };
}

function hasPrice(payment: Payment, { amount, currency }: Schemas['PaymentRequest']): boolean {
  return payment.amount === amount && payment.currency === currency?.toLowerCase();
}

function resultOf(payment: Payment | undefined): PaymentResult | undefined {
  const outcome = payment && OUTCOMES[payment.status];
  if (!outcome) return undefined;
  const result = { outcome, payment: payment as WaitingPayment };
  // With no secret, Stripe could not be asked or the payment is being closed: it may be paid.
  return waitsOnShopper(result) && !payment.client_secret ? undefined : result;
}
