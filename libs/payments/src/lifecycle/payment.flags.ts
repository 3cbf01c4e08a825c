import { formatMoney, type ProviderPayment } from '#providers';
import type { Payment } from './payment.entity.js';

const MAX_FLAG_LENGTH = 4_000;

/** Adds a reason for a person to look, and keeps the earlier ones. */
export function flagged(payment: Payment, reason: string, now: Date): Payment {
  if (payment.flag?.includes(reason)) return payment;
  const flag = (payment.flag ? `${payment.flag}\n${reason}` : reason).slice(0, MAX_FLAG_LENGTH);
  return flag === payment.flag ? payment : { ...payment, flag, flaggedAt: now };
}

export function mayBePaidTwice({ id }: Pick<ProviderPayment, 'id'>): string {
  return `Recovered ${id}, but another payment already has its key or reference: the shopper may have paid twice`;
}

/** Says how the provider's payment differs from what was asked. Only a hold can rightly be taken in part. */
export function differenceFrom(payment: Payment, seen: ProviderPayment): string | undefined {
  const { amount, currency, params } = payment;
  const { amountReceived: received } = seen;
  const isPartOfHold = params.capture_method === 'manual' && received < amount;
  const isTakenWrongly = seen.stage === 'captured' && received !== amount && !isPartOfHold;
  if (seen.amount === amount && seen.currency === currency && !isTakenWrongly) return undefined;
  const found =
    seen.stage === 'captured'
      ? `took ${formatMoney(received, seen.currency)}`
      : `was changed to ${formatMoney(seen.amount, seen.currency)}`;
  return `${formatMoney(amount, currency)} was asked for, but ${seen.id} ${found}`;
}
