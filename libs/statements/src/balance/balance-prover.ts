import { Injectable } from '@nestjs/common';
import { after, newId } from '#core';
import { toStatements } from '#db';
import { Bookkeeper, type OpenBooks } from '../books/bookkeeper.js';
import { BusinessCalendar } from '../business-calendar.js';
import { addDays, addMonths, daysOf, monthOf } from '../calendar.js';
import type { Exception } from '../exceptions/exception.entity.js';
import { ExceptionRegister, type Occasion } from '../exceptions/exception.register.js';
import type { Finding } from '../exceptions/finding.js';
import { type Coverage, Coverages, type Stretch } from '../runs/coverage.js';
import type { BalanceProof, CurrencyProof } from '../runs/run.entity.js';
import { type Amounts, currenciesOf, minus, plus } from './amounts.js';
import { type BookBalance, BookBalances } from './book-balances.js';
import { StripeBalance } from './stripe-balance.js';

// A look at one old day must not list all of the account's rows since.
const MAX_OPTIONAL_ROWS = 10_000;

export interface Proof {
  from: Date;
  until: Date;
  figures: BalanceProof;
}

/** The control total: opening + rows must be Stripe's own balance, in each currency. */
@Injectable()
export class BalanceProver {
  constructor(
    private readonly balances: BookBalances,
    private readonly stripe: StripeBalance,
    private readonly coverages: Coverages,
    private readonly bookkeeper: Bookkeeper,
    private readonly register: ExceptionRegister,
    private readonly calendar: BusinessCalendar,
  ) {}

  /**
   * Proves the stretch of final days around `day`, and raises or resolves its gaps. Gives `undefined`
   * if there is no such stretch, or if it lies far back and neither the caller nor a close needs it.
   */
  async prove(
    account: string,
    occasion: Occasion,
    day: string,
    isRequired: boolean,
  ): Promise<Proof | undefined> {
    const coverage = await this.coverages.of(account, occasion.runId);
    const { from, until, endsAt, opening, rows } = await this.balances.around(
      account,
      day,
      coverage,
    );
    if (from === until && !opening) return undefined;
    const isNeeded = isRequired || holdsUnprovedMonth({ from, until }, coverage);
    const provider = await this.stripe.at({
      account,
      time: endsAt,
      expected: opening && plus(opening, rows),
      maxRows: isNeeded ? Infinity : MAX_OPTIONAL_ROWS,
    });
    if (!provider) return undefined;
    return this.bookkeeper.write(account, occasion, async (books) => {
      // Another writer may have booked rows, or closed a month, while Stripe was asked.
      const booked = await this.balances.around(account, day, coverage);
      return +booked.endsAt === +endsAt ? this.record(books, booked, provider) : undefined;
    });
  }

  private async record(books: OpenBooks, booked: BookBalance, provider: Amounts): Promise<Proof> {
    const { account, now } = books;
    const { from, until, endsAt, rows } = booked;
    const opening = booked.opening ?? minus(provider, rows);
    if (!booked.opening) {
      const read = { account, day: from, balances: Object.fromEntries(opening), readAt: now };
      await books.pen.commit(toStatements([this.balances.openings.insert(read)]));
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
      .map((proof) => gapOf(proof, endsAt, foundAt, raised));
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

function holdsUnprovedMonth({ from, until }: Stretch, coverage: Coverage): boolean {
  const lastMonth = daysOf(addMonths(monthOf(until), -1));
  return from <= lastMonth.from && !coverage.isProved(lastMonth);
}

/** A gap keeps its exception, and the day that first showed it, for as long as it is open. */
function gapOf(proof: CurrencyProof, at: Date, foundAt: Date, raised: Exception[]): Finding {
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
    theirs: { ...side, amount: provider, note: "Stripe's balance, less the rows since" },
    occurredAt: open?.occurredAt ?? foundAt,
  };
}
