import { Injectable } from '@nestjs/common';
import { after, CodedError, newId } from '#core';
import { toStatements } from '#db';
import { providerOf } from '#providers';
import { Bookkeeper, type OpenBooks } from '../bookkeeping/bookkeeper.js';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { addDays, addMonths, daysOf, monthOf } from '../calendar/calendar.js';
import type { Exception } from '../exceptions/exception.entity.js';
import { ExceptionRegister, type Actor } from '../exceptions/exception.register.js';
import type { Finding } from '../matching/finding.js';
import { commitAll } from '../sql/statements.js';
import { type Coverage, Coverages, type FinalDays } from '../store/coverage.js';
import { type Amounts, currenciesOf, minus, plus } from './amounts.js';
import { type BookBalance, BookBalances } from './book-balances.js';
import { ProviderBalance } from './provider-balance.js';
import type { BalanceProof, CurrencyProof } from '../store/run-findings.js';

// Proving one old day must not list all of the account's rows since.
const MAX_OPTIONAL_ROWS = 10_000;

export interface Proof {
  from: Date;
  until: Date;
  figures: BalanceProof;
}

export interface ProofRequest {
  day: string;
  isRequired: boolean;
  /** The times whose rows the caller has just listed at the provider and booked. */
  justRead?: { from: Date; until: Date };
}

/** The control total: opening + rows must be the provider's own balance, in each currency. */
@Injectable()
export class BalanceProver {
  constructor(
    private readonly balances: BookBalances,
    private readonly providerBalance: ProviderBalance,
    private readonly coverages: Coverages,
    private readonly bookkeeper: Bookkeeper,
    private readonly register: ExceptionRegister,
    private readonly calendar: BusinessCalendar,
  ) {}

  /**
   * Proves the range of final days around `day`, and raises or resolves its gaps. Gives `undefined`
   * if there is no such range, or if it lies far back and neither the caller nor a close needs it.
   */
  async prove(
    account: string,
    actor: Actor,
    { day, isRequired, justRead }: ProofRequest,
  ): Promise<Proof | undefined> {
    const coverage = await this.coverages.of(account, actor.runId);
    const { from, until, endsAt, opening, rows } = await this.balances.around(
      account,
      day,
      coverage,
    );
    if (from === until && !opening) return undefined;
    const isNeeded = isRequired || holdsUnprovedMonth({ from, until }, coverage);
    const maxRows = isNeeded ? Infinity : MAX_OPTIONAL_ROWS;
    const expected = opening && plus(opening, rows);
    const provider = await this.providerBalance.at({ account, time: endsAt, expected, maxRows });
    if (!provider) return undefined;
    // An opening derived from stale rows would hide the rows that are missing, so list them again.
    const startsAt = this.calendar.startOf(from);
    const isFresh = justRead && justRead.from <= startsAt && justRead.until >= endsAt;
    const net =
      opening || isFresh
        ? rows
        : await this.providerBalance.netBetween(account, startsAt, endsAt, maxRows);
    if (!net) return undefined;
    return this.bookkeeper.write(account, actor, async (books) => {
      // Another writer may have booked rows, or closed a month, while the provider was asked.
      const booked = await this.balances.around(account, day, coverage);
      if (booked.from !== from || +booked.endsAt !== +endsAt) return undefined;
      return this.record(books, booked, { opening: minus(provider, net), provider });
    });
  }

  /** Throws if the books have changed since the gap was found: its correction would be wrong. */
  async requireUnchanged({ id, account, currency, occurredAt, ours }: Exception): Promise<void> {
    const coverage = await this.coverages.of(account);
    const day = this.calendar.dayOf(occurredAt);
    const { endsAt, opening, rows } = await this.balances.around(account, day, coverage);
    const amount = (opening?.get(currency) ?? 0) + (rows.get(currency) ?? 0);
    if (ours?.amount === amount && ours.at === endsAt.toISOString()) return;
    const detail = `The books have changed since ${id} was found. Check it again.`;
    throw new CodedError('changed_since_seen', detail);
  }

  private async record(
    books: OpenBooks,
    booked: BookBalance,
    atProvider: { opening: Amounts; provider: Amounts },
  ): Promise<Proof> {
    const { account, now } = books;
    const { from, until, endsAt, rows, opening = atProvider.opening } = booked;
    const { provider } = atProvider;
    if (!booked.opening) {
      const read = { account, day: from, balances: Object.fromEntries(opening), readAt: now };
      await commitAll(books.queryRunner, toStatements([this.balances.openings.insert(read)]));
    }
    const currencies = currenciesOf(opening, rows, provider).map((currency) => {
      const [ours = 0, net = 0, theirs = 0] = [opening, rows, provider].map((all) =>
        all.get(currency),
      );
      return { currency, opening: ours, rows: net, provider: theirs, gap: theirs - ours - net };
    });
    const startsAt = this.calendar.startOf(from);
    // A gap that lies in a closed month is raised in the open one.
    const foundAt = from < until ? after(endsAt, -1) : startsAt;
    const raised = await this.register.exceptions.select(
      "WHERE account = ? AND status = 'open' AND kind = 'balance' AND occurred_at BETWEEN ? AND ?",
      [account, startsAt, foundAt],
    );
    const findings = currencies
      .filter(({ gap }) => gap !== 0)
      .map((proof) => gapOf(account, proof, endsAt, foundAt, raised));
    const scope = { column: 'id', ids: raised.map(({ id }) => id) } as const;
    await this.bookkeeper.record(books, { findings, scope });
    const to = addDays(until, -1);
    return {
      from: startsAt,
      until: endsAt,
      figures: { from: from < to ? from : to, to, currencies },
    };
  }
}

function holdsUnprovedMonth({ from, until }: FinalDays, coverage: Coverage): boolean {
  const lastMonth = daysOf(addMonths(monthOf(until), -1));
  return from <= lastMonth.from && !coverage.isProved(lastMonth);
}

/** A gap keeps its exception, and the day that first showed it, for as long as it is open. */
function gapOf(
  account: string,
  proof: CurrencyProof,
  at: Date,
  foundAt: Date,
  raised: Exception[],
): Finding {
  const { currency, opening, rows, provider, gap } = proof;
  const open = raised.find((exception) => exception.currency === currency);
  const id = open?.ours?.id ?? newId('gap');
  const side = {
    id,
    type: 'balance',
    source_id: null,
    currency,
    status: null,
    at: at.toISOString(),
  };
  return {
    cause: 'balance_gap',
    about: id,
    provisional: false,
    rowId: null,
    recordId: null,
    paymentId: null,
    atStake: Math.abs(gap),
    currency,
    ours: {
      ...side,
      amount: opening + rows,
      note: 'The opening balance and the rows in the books',
    },
    theirs: {
      ...side,
      amount: provider,
      note: `${providerOf(account).name}'s balance, less the rows since`,
    },
    occurredAt: open?.occurredAt ?? foundAt,
  };
}
