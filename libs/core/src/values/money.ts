/** Twelve digits, the most that a provider takes. */
export const MAX_AMOUNT = 999_999_999_999;

/** Lower-case codes. Which of them an account can take is for its provider to say. */
export const CURRENCIES: ReadonlySet<string> = new Set(
  Intl.supportedValuesOf('currency').map((code) => code.toLowerCase()),
);

/** `amount × numerator ÷ denominator`, rounded half away from zero, in whole numbers throughout. */
export function scaled(amount: number, numerator: bigint, denominator: bigint): number {
  const product = BigInt(amount) * numerator;
  const size = (2n * (product < 0n ? -product : product) + denominator) / (2n * denominator);
  return Number(product < 0n ? -size : size);
}
