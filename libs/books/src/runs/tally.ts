import { newId } from '#core';
import type { Pass } from '../bookkeeping/open-books.js';
import { isPayoutCategory } from '../rows/categories.js';
import { movedNothing } from '../matching/matching.js';
import { type Reading, type StatementRow, ROW_RESULTS } from '../rows/row.entity.js';
import { Totals } from '../rows/totals.js';
import type { PayoutShare, RunFindings } from '../store/run-findings.js';
import { counted } from './notes.js';

// A run's findings are one row, which must fit in a packet.
const MAX_LISTED_PAYOUTS = 1_000;
const MAX_LISTED_REPEATS = 500;

/** What a run's notes count. */
const NOTES = {
  repeats: 'Rows that came more than once, and were counted once',
  byRule: 'Rows that a rule accepted',
  late: 'Rows of a closed month, which were booked in the next',
  unknownFees: 'Charges whose fee is not known yet, and is not in the totals',
  uncheckedAmounts: "Converted rows matched by id alone, as the file lacks the customer's amount",
  unknownExchange:
    "Rows whose exchange difference is not known until their charge's day has been run",
};
const NOTED = Object.keys(NOTES) as (keyof typeof NOTES)[];

function zeros<Key extends string>(keys: readonly Key[]): Record<Key, number> {
  return Object.fromEntries(keys.map((key) => [key, 0])) as Record<Key, number>;
}

/** The control totals of one pass over a run's rows. The money is the source's own figures. */
export class Tally implements Pass {
  readonly id = newId('pass');
  readonly totals = new Totals();
  readonly results = zeros(ROW_RESULTS);
  /** The currencies that the rows settle in, and those that were converted into them. */
  readonly currencies = new Set<string>();
  /** Payouts that were made or came back among these rows. */
  readonly payoutIds = new Set<string>();
  private readonly counts = zeros(NOTED);
  private readonly external = new Totals();
  private readonly exchange = new Map<string, number>();
  private readonly payouts = new Map<string, PayoutShare>();
  private repeatedIds: Set<string> | undefined = new Set();

  constructor(private readonly dayOf: (time: Date) => string) {}

  read(reading: Reading, row: StatementRow, isRepeat: boolean): void {
    if (isRepeat && (this.repeatedIds?.add(row.id).size ?? 0) > MAX_LISTED_REPEATS)
      this.repeatedIds = undefined;
    if (movedNothing(row)) return;
    if (isRepeat) {
      this.counts.repeats++;
      return;
    }
    const { currency, gross, fee } = reading;
    this.totals.add(row.category, reading);
    this.currencies.add(currency);
    if (fee === null) this.counts.unknownFees++;
    if (row.bookedOn !== null && row.bookedOn > this.dayOf(row.createdAt)) this.counts.late++;
    if (isPayoutCategory(row.category) && row.sourceId) this.payoutIds.add(row.sourceId);

    if (reading.payoutId === null) return;
    const { payoutId: id } = reading;
    const share = this.payouts.get(id) ?? { id, currency, rows: 0, net: 0, amount: null };
    this.payouts.set(id, share);
    if (row.category === 'payout' && (row.sourceId ?? id) === id) share.amount = -gross;
    else [share.rows, share.net] = [share.rows + 1, share.net + gross - (fee ?? 0)];
  }

  count(row: StatementRow, sign: 1 | -1): void {
    if (movedNothing(row)) return;
    const { currency, convertedCurrency, exchangeDifference } = row;
    this.results[row.result] += sign;
    if (row.ruleId !== null) this.counts.byRule += sign;
    if (row.result === 'external') {
      const [gross, fee] = [sign * row.gross, sign * (row.fee ?? 0)];
      this.external.add(row.category, { currency, rows: sign, gross, fee });
    }
    if (convertedCurrency === null || row.result !== 'matched') return;
    this.currencies.add(convertedCurrency);
    if (row.shopperAmount === null) this.counts.uncheckedAmounts += sign;
    if (exchangeDifference === null) this.counts.unknownExchange += sign;
    else
      this.exchange.set(currency, (this.exchange.get(currency) ?? 0) + sign * exchangeDifference);
  }

  notes(): string[] {
    const unlisted = this.payouts.size - MAX_LISTED_PAYOUTS;
    return [
      ...NOTED.flatMap((name) => counted(this.counts[name], NOTES[name])),
      ...counted(unlisted, 'Further payouts, which are in the totals but not listed'),
    ];
  }

  findings(): Omit<RunFindings, 'differences' | 'timing' | 'notes'> {
    return {
      categories: this.totals.byCategory(),
      results: this.results,
      external: this.external.byCategory().filter(({ rows }) => rows > 0),
      exchangeDifferences: [...this.exchange].map(([currency, amount]) => ({ currency, amount })),
      payouts: [...this.payouts.values()].slice(0, MAX_LISTED_PAYOUTS),
      repeatedIds: this.repeatedIds && [...this.repeatedIds],
    };
  }
}
