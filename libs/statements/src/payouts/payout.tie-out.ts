import { Injectable } from '@nestjs/common';
import { Database, type Table } from '#db';
import type { ProviderPayout } from '#provider';
import { Bookkeeper } from '../books/bookkeeper.js';
import { overwriting } from '../books/books-lock.js';
import { StripeBooks } from '../books/stripe-books.js';
import { type CategoryTotal, Totals } from '../books/totals.js';
import { ExceptionRegister, type Occasion, subjectOf } from '../exceptions/exception.register.js';
import type { Finding } from '../exceptions/finding.js';
import { netOf, Payout, type TieOut } from './payout.entity.js';

/** Lists each deposit's rows, whatever their dates, and adds them up against the amount paid. */
@Injectable()
export class PayoutTieOut {
  readonly table: Table<Payout>;

  constructor(
    database: Database,
    private readonly stripe: StripeBooks,
    private readonly bookkeeper: Bookkeeper,
    private readonly register: ExceptionRegister,
  ) {
    this.table = database.table(Payout);
  }

  /** Ties out the payouts that a run met, and follows up those still on their way. */
  async refresh(account: string, occasion: Occasion, met: Set<string>): Promise<void> {
    const unfinished = await this.table.select(
      `WHERE account = ? AND (status IN ('pending', 'in_transit') OR (tie_out = 'pending' AND status = 'paid'))`,
      [account],
    );
    for (const id of new Set([...met, ...unfinished.map((payout) => payout.id)])) {
      await this.tieOut(account, occasion, id, met.has(id));
    }
  }

  async tieOut(account: string, occasion: Occasion, id: string, isOfRun = false): Promise<void> {
    const found = await this.stripe.payout(account, id);
    if (!found) return;
    const known = await this.table.get(id);
    // A payout's rows never change, so one that ties is not listed again.
    const isTied = known?.tieOut === 'tied' && known.amount === found.amount;
    const totals = new Totals();
    if (!isTied && found.contents === 'listed') {
      for await (const readings of this.stripe.pages(account, { payoutId: id })) {
        await this.bookkeeper.bookAside(account, occasion, readings);
        for (const reading of readings) totals.add(reading.category, reading);
      }
    }
    await this.save(
      account,
      occasion,
      found,
      isTied ? known.categories : totals.byCategory(),
      isOfRun,
    );
  }

  async save(
    account: string,
    occasion: Occasion,
    { contents, ...found }: ProviderPayout,
    categories: CategoryTotal[],
    isOfRun = true,
  ): Promise<void> {
    const sum: TieOut = netOf({ ...found, categories }) === found.amount ? 'tied' : 'differs';
    const tieOut = ({ listed: sum, not_yet: 'pending', manual: 'manual' } as const)[contents];
    const payout: Payout = { ...found, account, categories, tieOut };
    const finding = difference(payout);
    await this.bookkeeper.write(account, occasion, async ({ pen }) => {
      const exceptions = await this.register.statementsFor(account, occasion, {
        findings: tieOut === 'differs' ? [finding] : [],
        scope: { column: 'subject', ids: [subjectOf(finding)] },
        isOfRun: () => isOfRun,
      });
      await pen.commit([...overwriting([this.table.insert(payout)]), ...exceptions]);
    });
  }
}

function difference(payout: Payout): Finding {
  const { id, amount, currency, status } = payout;
  const side = {
    id,
    type: 'payout',
    source_id: id,
    currency,
    status,
    at: payout.createdAt.toISOString(),
  };
  return {
    cause: 'payout_differs',
    about: `payout ${id}`,
    provisional: false,
    rowId: null,
    recordId: id,
    paymentId: null,
    atStake: Math.abs(amount - netOf(payout)),
    currency,
    ours: { ...side, amount: netOf(payout), note: 'The sum of its rows' },
    theirs: { ...side, amount, note: 'The amount paid' },
  };
}
