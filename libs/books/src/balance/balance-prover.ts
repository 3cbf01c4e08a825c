import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository, Between } from 'typeorm';
import { after, CodedError, newId } from '#core';
import { providerOf } from '#providers';
import { Bookkeeper } from '../bookkeeping/bookkeeper.js';
import type { OpenBooks } from '../bookkeeping/open-books.js';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { addDays, addMonths, daysOf, monthOf, type Times } from '../calendar/calendar.js';
import { Exception, OPEN_GAP } from '../exceptions/exception.entity.js';
import type { Actor } from '../exceptions/exception.register.js';
import { type Finding, type Side, BLANK_FINDING } from '../matching/finding.js';
import type { Coverage, FinalDays } from '../store/coverage.js';
import { type Amounts, areEqual, currenciesOf, minus, plus } from './amounts.js';
import { type BookBalance, BookBalances } from './book-balances.js';
import { LateRows } from './late-rows.js';
import { ProviderBalance } from './provider-balance.js';
import type { BalanceProof, CurrencyProof } from '../store/run-findings.js';
import { RunStore } from '../store/run.store.js';
import { type Placement, newRow } from '../rows/readings.js';
import type { StatementRow, Reading } from '../rows/row.entity.js';
import { BALANCE_CORRECTION } from '../rows/categories.js';
import { OpeningBalance } from './opening-balance.entity.js';

// Proving one old day must not list all of the account's rows since.
const MAX_OPTIONAL_ROWS = 10_000;

export interface Proof extends Times {
  figures: BalanceProof;
  /** The ids of the rows that were just added to the opening. */
  addedToOpening?: string[];
}

export interface ProofRequest {
  day: string;
  isRequired: boolean;
  /** The times whose rows the caller has just listed at the provider and booked. */
  justRead?: Times;
}

/** The control total: opening + rows must be the provider's own balance, in each currency. */
@Injectable()
export class BalanceProver {
  constructor(
    private readonly balances: BookBalances,
    private readonly providerBalance: ProviderBalance,
    private readonly lateRows: LateRows,
    private readonly runs: RunStore,
    private readonly bookkeeper: Bookkeeper,
    @InjectRepository(Exception) private readonly exceptions: Repository<Exception>,
    private readonly calendar: BusinessCalendar,
  ) {}

  /**
   * Proves the range of final days around `day`, and raises or resolves its gaps. Gives `undefined`
   * if there is no such range, or if it lies far back and neither the caller nor a close needs it.
   */
  async prove(
    account: string,
    actor: Actor,
    request: ProofRequest,
    hasSoughtLateRows = false,
  ): Promise<Proof | undefined> {
    const { day, isRequired, justRead } = request;
    const coverage = await this.runs.coverage(account, actor.runId);
    const around = (): Promise<BookBalance> => this.balances.around(account, day, coverage);
    const seen = await around();
    const { from, until, endsAt, opening, rows } = seen;
    if (from === until && !opening) return undefined;
    const isNeeded = isRequired || holdsUnprovedMonth({ from, until }, coverage);
    const maxRows = isNeeded ? Infinity : MAX_OPTIONAL_ROWS;
    const expected = opening && plus(opening, rows);
    const provider = await this.providerBalance.at(account, endsAt, maxRows, expected);
    if (!provider) return undefined;
    const gap = expected && !areEqual(provider, expected) ? minus(provider, expected) : undefined;
    if (gap && !hasSoughtLateRows && (await this.lateRows.book(account, actor, endsAt, coverage)))
      return this.prove(account, actor, request, true);
    const amendment = gap && (await this.lateRows.amendOpening(seen, gap));
    // An opening derived from stale rows would hide the rows that are missing, so list them again.
    const times = { from: this.calendar.startOf(from), until: endsAt };
    const isFresh = justRead && justRead.from <= times.from && justRead.until >= endsAt;
    const net = opening || isFresh ? rows : await this.providerBalance.net(account, times, maxRows);
    if (!net) return undefined;
    return this.bookkeeper.write(account, actor, async (books) => {
      // Another writer may have booked rows, or closed a month, while the provider was asked.
      const booked = await around();
      if (booked.from !== from || +booked.endsAt !== +endsAt) return undefined;
      if (!amendment) return this.record(books, booked, provider, minus(provider, net));
      await books.lease.transaction((transaction) =>
        transaction.upsert(OpeningBalance, amendment.opening, ['account', 'day']),
      );
      const proof = await this.record(books, await around(), provider, minus(provider, net));
      return { ...proof, addedToOpening: amendment.rowIds };
    });
  }

  /** The row that brings the books to the provider's balance when finance accepts a gap. */
  async correctionFor(gap: Exception, placement: Placement): Promise<StatementRow> {
    const { id, currency, occurredAt, theirs } = gap;
    const ours = await this.currentSideOf(gap);
    const correction: Reading = {
      origin: 'api',
      id: ours.id,
      createdMs: occurredAt.getTime(),
      resolutionMs: 1,
      category: BALANCE_CORRECTION,
      currency,
      gross: (theirs?.amount ?? 0) - ours.amount,
      fee: 0,
      description: `Accepted in ${id}`,
      ...{ sourceId: null, sourceFailed: false, paymentRef: null, taggedId: null, payoutId: null },
      ...{ shopperAmount: null, shopperCurrency: null, exchangeRate: null },
    };
    return newRow(correction, placement);
  }

  /** Our side of a gap, unless the books have changed since it was found. */
  async currentSideOf({ id, account, currency, occurredAt, ours }: Exception): Promise<Side> {
    const coverage = await this.runs.coverage(account);
    const day = this.calendar.dayOf(occurredAt);
    const { endsAt, opening, rows } = await this.balances.around(account, day, coverage);
    const amount = (opening?.get(currency) ?? 0) + (rows.get(currency) ?? 0);
    if (ours?.amount === amount && ours.at === endsAt.toISOString()) return ours;
    const detail = `The books have changed since ${id} was found. Check it again.`;
    throw new CodedError('changed_since_seen', detail);
  }

  private async record(
    books: OpenBooks,
    booked: BookBalance,
    provider: Amounts,
    impliedOpening: Amounts,
  ): Promise<Proof> {
    const { account, now } = books;
    const { from, until, endsAt, rows, opening = impliedOpening } = booked;
    if (!booked.opening) {
      const read = { account, day: from, balances: Object.fromEntries(opening), readAt: now };
      await books.lease.transaction((transaction) => transaction.insert(OpeningBalance, read));
    }
    const currencies = currenciesOf(opening, rows, provider).map((currency) => {
      const amountIn = (amounts: Amounts): number => amounts.get(currency) ?? 0;
      const [ours, net, theirs] = [amountIn(opening), amountIn(rows), amountIn(provider)];
      return { currency, opening: ours, rows: net, provider: theirs, gap: theirs - ours - net };
    });
    const startsAt = this.calendar.startOf(from);
    // A gap that lies in a closed month is raised in the open one.
    const foundAt = from < until ? after(endsAt, -1) : startsAt;
    const occurredAt = Between(startsAt, foundAt);
    const raised = await this.exceptions.findBy({ ...OPEN_GAP, account, occurredAt });
    const findings = currencies
      .filter(({ gap }) => gap !== 0)
      .map((proof) => gapOf(account, proof, endsAt, foundAt, raised));
    const scope = { column: 'id', ids: raised.map(({ id }) => id) } as const;
    await this.bookkeeper.record(books, { findings, scope });
    const to = addDays(until, -1);
    const figures = { from: from < to ? from : to, to, currencies };
    return { from: startsAt, until: endsAt, figures };
  }
}

function holdsUnprovedMonth({ from, until }: FinalDays, coverage: Coverage): boolean {
  const lastMonth = daysOf(addMonths(monthOf(until), -1));
  return from <= lastMonth.from && !coverage.isProved(lastMonth);
}

/** A gap keeps its exception, and the day that first showed it, for as long as it is open. */
function gapOf(
  account: string,
  { currency, opening, rows, provider, gap }: CurrencyProof,
  endsAt: Date,
  foundAt: Date,
  raised: Exception[],
): Finding {
  const open = raised.find((exception) => exception.currency === currency);
  const id = open?.ours?.id ?? newId('gap');
  const side = { id, type: 'balance', source_id: null, currency, status: null };
  const at = endsAt.toISOString();
  const sideOf = (amount: number, note: string): Side => ({ ...side, at, amount, note });
  return {
    ...BLANK_FINDING,
    cause: 'balance_gap',
    about: id,
    atStake: Math.abs(gap),
    currency,
    ours: sideOf(opening + rows, 'The opening balance and the rows in the books'),
    theirs: sideOf(provider, `${providerOf(account).name}'s balance, less the rows since`),
    occurredAt: open?.occurredAt ?? foundAt,
  };
}
