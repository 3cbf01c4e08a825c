// Stripe rounds the rate that it shows, so a conversion is checked to one part in ten thousand.
const RATE_TOLERANCE = 10_000;

/** `amount × numerator ÷ denominator`, rounded half away from zero, in whole numbers throughout. */
export function scaled(amount: number, numerator: bigint, denominator: bigint): number {
  const product = BigInt(amount) * numerator;
  const size = (2n * (product < 0n ? -product : product) + denominator) / (2n * denominator);
  return Number(product < 0n ? -size : size);
}

/** What `amount` should settle as at Stripe's own rate, if `settled` is not that. */
export function misconversion(amount: number, rate: string, settled: number): number | undefined {
  const [whole = '', fraction = ''] = rate.split('.');
  const expected = scaled(amount, BigInt(whole + fraction), 10n ** BigInt(fraction.length));
  const isClose = (Math.abs(expected - settled) - 1) * RATE_TOLERANCE <= Math.abs(settled);
  return isClose ? undefined : expected;
}
