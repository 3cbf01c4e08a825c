import type { ListedPayment, ProviderMetadata } from '#providers';
import { isFinal, type Payment } from '../lifecycle/payment.entity.js';
import { holdsMoney, nextPayment } from '../lifecycle/payment.lifecycle.js';
import { Run } from '../store/run.js';
import type { PaymentStore } from '../store/payment.store.js';

export type OurPayment = ListedPayment & { tags: ProviderMetadata };

/** Nobody has tried to pay it. An orphan of a lost reply looks like this. */
export function isUnused({ status, lastFailure }: ListedPayment): boolean {
  return status === 'requires_payment_method' && lastFailure === null;
}

export function mayHoldMoney(intent: ListedPayment): boolean {
  return intent.status === null || holdsMoney(intent);
}

export function awaitsIntent(payment: Payment): boolean {
  return payment.providerId === null && !isFinal(payment);
}

/** In a status that we do not know, the payment stays pending and still keeps its key and reference. */
export function attached(payment: Payment, { status, ...intent }: ListedPayment): Payment {
  // A later payment was taken back first, and closed this one for its reference.
  if (status === 'canceled' && payment.closing === 'replaced' && payment.providerId === null) {
    return { ...payment, providerId: intent.id };
  }
  if (status === null)
    return awaitsIntent(payment) ? { ...payment, providerId: intent.id } : payment;
  const outcome = {
    kind: 'ok',
    value: { ...intent, status },
    replayed: false,
    requestId: null,
  } as const;
  return nextPayment(payment, { step: 'create', outcome }, intent.createdAt);
}

/** Commits the intent to a payment that has none. */
export async function attach(
  store: PaymentStore,
  paymentId: string,
  intent: ListedPayment,
): Promise<Payment> {
  const run = new Run('recovery');
  const changed = await store.change(paymentId, run, (before) => {
    const payment = attached(before, intent);
    const note = run.note('recover', undefined, intent.status ?? undefined);
    return payment === before ? undefined : { payment, note };
  });
  return changed.payment;
}

/** By its own id first: someone may have edited its metadata. */
export async function paymentOf(
  store: PaymentStore,
  intent: OurPayment,
): Promise<Payment | undefined> {
  return (await store.paymentByProviderId(intent.id)) ?? store.payments.get(intent.tags.payment);
}
