/** Stripe takes amounts of up to twelve digits. */
export const MAX_AMOUNT = 999_999_999_999;

/** Lower-case codes. Which of them an account can take is for Stripe to say. */
export const CURRENCIES: ReadonlySet<string> = new Set(
  Intl.supportedValuesOf('currency').map((code) => code.toLowerCase()),
);

// Stripe's lists, not ISO 4217's: ISK, UGX, HUF and TWD are sent with two decimals.
const NO_DECIMALS = new Set(
  'bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf'.split(' '),
);
const THREE_DECIMALS = new Set('bhd jod kwd omr tnd'.split(' '));

/** How many decimals Stripe's minor unit has in a lower-case currency. */
export function decimalsOf(currency: string): number {
  if (NO_DECIMALS.has(currency)) return 0;
  return THREE_DECIMALS.has(currency) ? 3 : 2;
}

/** Writes minor units as a plain decimal, such as `-0.77`, without floating point. */
export function toMajorUnits(amount: number, currency: string): string {
  const decimals = decimalsOf(currency);
  const digits = String(Math.abs(amount)).padStart(decimals + 1, '0');
  const whole = digits.slice(0, digits.length - decimals);
  return `${amount < 0 ? '-' : ''}${whole}${decimals > 0 ? `.${digits.slice(-decimals)}` : ''}`;
}

/** Such as `19.99 USD`, for people to read. */
export function formatMoney(amount: number, currency: string): string {
  return `${toMajorUnits(amount, currency)} ${currency.toUpperCase()}`;
}
