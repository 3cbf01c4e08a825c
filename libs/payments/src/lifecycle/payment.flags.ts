import { type ProviderPayment, toMajorUnits } from '#providers';
import type { Payment } from './payment.entity.js';

const MAX_FLAG_LENGTH = 4_000;

/** Adds a reason for a person to look, and keeps the earlier ones. */
export function flagged(payment: Payment, reason: string, now: Date): Payment {
  if (payment.flag?.includes(reason)) return payment;
  const flag = (payment.flag ? `${payment.flag}\n${reason}` : reason).slice(0, MAX_FLAG_LENGTH);
  return flag === payment.flag ? payment : { ...payment, flag, flaggedAt: now };
}

/** Says how an intent is not for what was asked. Only a hold can rightly be taken in part. */
export function differenceFrom(payment: Payment, intent: ProviderPayment): string | undefined {
  const { amount, currency, terms } = payment;
  const { amountReceived: received } = intent;
  const isPartOfHold = terms.capture_method === 'manual' && received < amount;
  const isTakenWrongly = intent.status === 'succeeded' && received !== amount && !isPartOfHold;
  if (intent.amount === amount && intent.currency === currency && !isTakenWrongly) return undefined;
  const found =
    intent.status === 'succeeded'
      ? `took ${money(received, intent.currency)}`
      : `was changed to ${money(intent.amount, intent.currency)}`;
  return `${money(amount, currency)} was asked for, but ${intent.id} ${found}`;
}

/** An amount as a person reads it, such as `19.99 USD`. */
export function money(amount: number, currency: string): string {
  return `${toMajorUnits(amount, currency)} ${currency.toUpperCase()}`;
}
