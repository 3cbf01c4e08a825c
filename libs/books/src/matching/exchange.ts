import { scaled } from '#core';

// Stripe rounds the rate that it shows, so a conversion is checked to one part in ten thousand.
const RATE_TOLERANCE = 10_000;

/** What `amount` should settle as at Stripe's own rate, if `settled` is not that. */
export function misconversion(amount: number, rate: string, settled: number): number | undefined {
  const [whole = '', fraction = ''] = rate.split('.');
  const expected = scaled(amount, BigInt(whole + fraction), 10n ** BigInt(fraction.length));
  const isClose = (Math.abs(expected - settled) - 1) * RATE_TOLERANCE <= Math.abs(settled);
  return isClose ? undefined : expected;
}
