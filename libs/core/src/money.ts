/** Twelve digits, the most that a provider takes. */
export const MAX_AMOUNT = 999_999_999_999;

/** Lower-case codes. Which of them an account can take is for its provider to say. */
export const CURRENCIES: ReadonlySet<string> = new Set(
  Intl.supportedValuesOf('currency').map((code) => code.toLowerCase()),
);
