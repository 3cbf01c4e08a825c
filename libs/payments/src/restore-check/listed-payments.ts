import type { ListedPayment, ProviderMetadata } from '#providers';
import { noteOf } from '../lifecycle/history.entity.js';
import { isFinal, type Payment } from '../lifecycle/payment.entity.js';
import { flagged, mayBePaidTwice } from '../lifecycle/payment.flags.js';
import { observe } from '../lifecycle/payment.lifecycle.js';
import type { PaymentStore } from '../store/payment.store.js';

/** A provider's payment that bears this deployment's metadata. */
export type OurPayment = ListedPayment & { providerMetadata: ProviderMetadata };

export const RECOVERY = { actor: 'recovery' } as const;

/** Nobody has tried to pay it. One whose create lost its reply looks like this. */
export function isUnused({ stage, lastFailure }: ListedPayment): boolean {
  return stage === 'unpaid' && lastFailure === null;
}

export function mayHoldMoney({ stage }: Pick<ListedPayment, 'stage'>): boolean {
  return stage !== 'unpaid' && stage !== 'action_required' && stage !== 'failed_for_good';
}

/** An immediate payment that only a call of ours could still charge. */
export function awaitsOurCapture({ stage, chargeId, params }: ListedPayment): boolean {
  const isAuthorizing = stage === 'approved' || stage === 'processing';
  return isAuthorizing && !chargeId && params.capture_method !== 'manual';
}

export function isUnattached(payment: Payment): boolean {
  return payment.providerId === null && !isFinal(payment);
}

/** In a status that we do not know, the payment stays pending and still keeps its key and reference. */
export function attached(payment: Payment, listed: ListedPayment): Payment {
  const { id, stage, providerState = payment.providerState, createdAt } = listed;
  if (!isUnattached(payment)) return payment;
  if (stage === null) return { ...payment, providerId: id };
  return observe({ ...payment, providerState }, { ...listed, stage }, createdAt);
}

/** For one that gave up its reference as unsent, and turns out to have moved money. */
function reopened(payment: Payment, listed: ListedPayment, now: Date): Payment {
  if (!isUnattached(payment) || payment.closing !== 'replaced' || !mayHoldMoney(listed))
    return payment;
  const open = { ...payment, closing: null };
  if (payment.claimsReference) return open;
  return flagged(awaitsOurCapture(listed) ? payment : open, mayBePaidTwice(listed), now);
}

/** Commits the provider's id to a payment that has none. */
export async function attach(
  store: PaymentStore,
  paymentId: string,
  listed: ListedPayment,
  now: Date,
): Promise<Payment> {
  const committed = await store.update(paymentId, (before) => {
    const payment = attached(reopened(before, listed, now), listed);
    const note = noteOf(RECOVERY, 'recover', listed.status);
    return payment === before ? undefined : { payment, note };
  });
  return committed.payment;
}

/** By the provider's id first: someone may have edited the metadata. */
export async function paymentOf(
  store: PaymentStore,
  account: string,
  { id, providerMetadata }: OurPayment,
): Promise<Payment | undefined> {
  return (
    (await store.paymentByProviderId(account, id)) ?? store.payments.get(providerMetadata.payment)
  );
}
