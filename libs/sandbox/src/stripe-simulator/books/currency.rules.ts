import type { BookSettings } from '../state/account.state.js';
import { invalidRequest } from '../state/api.error.js';

const NO_DECIMALS = 'bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf'.split(' ');
const THREE_DECIMALS = 'bhd jod kwd omr tnd'.split(' ');
const WHOLE_UNITS_ONLY = ['isk', 'ugx'];
const KNOWN_CURRENCIES = new Set(Intl.supportedValuesOf('currency').map((c) => c.toLowerCase()));

/** Invented rates: units that one US dollar buys. Any other currency stands at par. */
const UNITS_PER_DOLLAR: Record<string, number> = {
  aud: 1.5,
  bhd: 0.38,
  cad: 1.35,
  chf: 0.9,
  eur: 0.92,
  gbp: 0.8,
  huf: 360,
  inr: 83,
  isk: 138,
  jpy: 150,
  krw: 1350,
  kwd: 0.31,
  sek: 10.5,
};

const RATE_SCALE = 1e9;

export function isCurrency(code: string): boolean {
  return KNOWN_CURRENCIES.has(code);
}

function decimalsOf(currency: string): number {
  if (NO_DECIMALS.includes(currency)) return 0;
  return THREE_DECIMALS.includes(currency) ? 3 : 2;
}

/** Amounts in this currency must be a multiple of this many minor units. */
function amountStepOf(currency: string): number {
  if (WHOLE_UNITS_ONLY.includes(currency)) return 100;
  return THREE_DECIMALS.includes(currency) ? 10 : 1;
}

export function assertRound(amount: number, currency: string, param: string): void {
  const step = amountStepOf(currency);
  if (amount % step === 0) return;
  throw invalidRequest(`Amounts in ${currency} must be evenly divisible by ${step}.`, { param });
}

export function inMajorUnits(amount: number, currency: string, separator = '.'): string {
  const decimals = decimalsOf(currency);
  if (decimals === 0) return String(amount);
  const digits = String(Math.abs(amount)).padStart(decimals + 1, '0');
  const sign = amount < 0 ? '-' : '';
  return `${sign}${digits.slice(0, -decimals)}${separator}${digits.slice(-decimals)}`;
}

export function describeAmount(amount: number, currency: string): string {
  return `${inMajorUnits(amount, currency)} ${currency.toUpperCase()}`;
}

/** `amount * numerator / denominator`, exactly, with halves rounded away from zero. */
export function scale(amount: number, numerator: number, denominator: number): number {
  const doubled = 2n * BigInt(Math.abs(amount)) * BigInt(numerator);
  const size = (doubled + BigInt(denominator)) / (2n * BigInt(denominator));
  return Number(amount < 0 ? -size : size);
}

function minorUnitsPerDollar(currency: string): number {
  return (UNITS_PER_DOLLAR[currency] ?? 1) * 10 ** decimalsOf(currency);
}

export interface Settlement {
  amount: number;
  currency: string;
  exchangeRate: number | null;
}

/** What an amount comes to in the account's balance at today's rate. */
export function settlementOf(settings: BookSettings, amount: number, currency: string): Settlement {
  const { settlementCurrency, otherSettlementCurrencies, exchangeRates } = settings;
  if (currency === settlementCurrency || otherSettlementCurrencies.includes(currency)) {
    return { amount, currency, exchangeRate: null };
  }
  const exchangeRate =
    exchangeRates[currency] ??
    Number((minorUnitsPerDollar(settlementCurrency) / minorUnitsPerDollar(currency)).toFixed(6));
  return {
    amount: scale(amount, Math.round(exchangeRate * RATE_SCALE), RATE_SCALE),
    currency: settlementCurrency,
    exchangeRate,
  };
}
