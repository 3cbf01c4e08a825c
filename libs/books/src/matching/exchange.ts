import { scaled } from '#core';

// The provider rounds the rate that it shows, so allow one part in ten thousand.
const RATE_TOLERANCE = 10_000;

/** What `amount` should settle as at the provider's own rate, if `settled` is not that. */
export function misconversion(amount: number, rate: string, settled: number): number | undefined {
  const [whole = '', fraction = ''] = rate.split('.');
  const expected = scaled(amount, BigInt(whole + fraction), 10n ** BigInt(fraction.length));
  const isClose = (Math.abs(expected - settled) - 1) * RATE_TOLERANCE <= Math.abs(settled);
  return isClose ? undefined : expected;
}
