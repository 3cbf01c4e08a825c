import type { Outcome } from './outcome.js';
import type { Listing, ProviderMetadata } from './objects.js';

/** In place of a category that is missing. */
export const NO_CATEGORY = 'uncategorized';

/** One movement of the provider's balance, with what its source object says. */
export interface BalanceEntry {
  id: string;
  createdAt: Date;
  category: string;
  /** The settlement currency, which `gross` and `fee` are in. */
  currency: string;
  gross: number;
  fee: number;
  description: string | null;
  sourceId: string | null;
  sourceFailed: boolean;
  intentId: string | null;
  /** Without a sign, in the currency that the shopper paid in. */
  shopperAmount: number | null;
  shopperCurrency: string | null;
  /** Minor units to minor units, as a plain decimal. Null if nothing was converted. */
  exchangeRate: string | null;
  tags: Partial<Pick<ProviderMetadata, 'deployment' | 'payment' | 'refund'>>;
  /** What could not be read as the provider gave it. `gross` less `fee` is still the net, if it gave one. */
  defect?: string;
}

export interface ProviderPayout {
  id: string;
  amount: number;
  currency: string;
  status: string;
  /** Whether its rows can be listed. Those of a manual payout never can. */
  contents: 'listed' | 'not_yet' | 'manual';
  failure: string | null;
  createdAt: Date;
  /** The day on which the bank is expected to show it. */
  arrivalOn: string;
  /** When a failed or cancelled payout's money came back to the balance. */
  returnedAt: Date | null;
}

/** `until` is left out. Without it, the list reaches to the present. */
export type EntryFilter =
  { from: Date; until?: Date } | { payoutId: string } | { sourceId: string };

/** The books of one provider account. Each method is one HTTP attempt with a deadline, repeated only after a 429. */
export interface BooksConnector {
  listEntries(filter: EntryFilter, cursor?: string): Promise<Outcome<Listing<BalanceEntry>>>;
  readEntry(id: string): Promise<Outcome<BalanceEntry>>;
  /** All that the entries so far add up to, by currency, whether or not it is available yet. */
  readBalance(): Promise<Outcome<Map<string, number>>>;
  /** The ids of a charge's refunds, up to a page of them. */
  listRefundIds(chargeId: string): Promise<Outcome<string[]>>;
  readPayout(id: string): Promise<Outcome<ProviderPayout>>;
  /** A charge can succeed some time before it reaches the balance. */
  isAwaitingEntry(chargeId: string): Promise<Outcome<boolean>>;
}
