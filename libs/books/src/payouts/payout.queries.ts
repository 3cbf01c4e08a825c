import { Injectable } from '@nestjs/common';
import { existing, type Page, toPage } from '#core';
import { cursorRow, pageClauses } from '#db';
import { providerOf } from '#providers';
import { RowQueries } from '../bookkeeping/row.queries.js';
import type { RowView } from '../rows/row.view.js';
import type { CategoryTotal } from '../rows/totals.js';
import type { AccountPage } from '../sql/account-page.js';
import type { Verdict } from '../verdicts/verdict.js';
import { Verdicts } from '../verdicts/verdicts.js';
import { netOf, type Payout, type TieOut, tieOutOf } from '../store/payout.entity.js';
import { PayoutTieOut } from './payout.tie-out.js';

export interface PayoutView {
  id: string;
  object: 'payout';
  account: string;
  amount: number;
  currency: string;
  status: string;
  tie_out: TieOut;
  explanation: string;
  verdict: Verdict;
  rows: number;
  rows_net: number | null;
  totals_by_category: CategoryTotal[];
  failure: string | null;
  arrival_on: string;
  created_at: string;
}

const explanations = (providerName: string): Record<TieOut, string> => ({
  tied: 'Its rows add up to the amount paid.',
  differs: 'Its rows do not add up to the amount paid.',
  pending: `${providerName} has not listed its rows yet, or they have changed since it did.`,
  returned: 'It did not reach the bank, and its money went back to the balance.',
  manual: `A manual payout cannot be itemised: ${providerName} does not say which rows it pays.`,
});

@Injectable()
export class PayoutQueries {
  constructor(
    private readonly payouts: PayoutTieOut,
    private readonly rowQueries: RowQueries,
    private readonly verdicts: Verdicts,
  ) {}

  async find(id: string): Promise<PayoutView | undefined> {
    const payout = await this.payouts.table.get(id);
    return payout && this.view(payout);
  }

  async get(id: string): Promise<PayoutView> {
    return existing(await this.find(id), 'payout');
  }

  /** Newest first. */
  async list({ account, limit, starting_after }: AccountPage): Promise<Page<PayoutView>> {
    const last = await cursorRow(starting_after, (id) => this.payouts.table.get(id));
    const clauses = pageClauses(
      [['account = ?', account]],
      { column: 'created_at', direction: 'DESC', after: last && [last.createdAt, last.id] },
      limit,
    );
    const page = toPage(await this.payouts.table.select(...clauses), limit, (payout) => payout);
    const data: PayoutView[] = [];
    for (const payout of page.data) data.push(await this.view(payout));
    return { ...page, data };
  }

  async rows(id: string, page: Omit<AccountPage, 'account'>): Promise<Page<RowView>> {
    return this.rowQueries.ofPayout(id, { ...page, account: (await this.get(id)).account });
  }

  /** Those that had left Stripe by `end`, had not come back, and were due at the bank after `lastDay`. */
  inTransit(account: string, end: Date, lastDay: string): Promise<Payout[]> {
    return this.payouts.table.select(
      `WHERE account = ? AND created_at < ? AND (returned_at IS NULL OR returned_at >= ?)
       AND (arrival_on > ? OR returned_at IS NOT NULL OR status IN ('pending', 'in_transit'))
       ORDER BY created_at, id`,
      [account, end, end, lastDay],
    );
  }

  private async view(payout: Payout): Promise<PayoutView> {
    return payoutView(payout, await this.verdicts.ofPayout(payout));
  }
}

function payoutView(payout: Payout, verdict: Verdict): PayoutView {
  const { tieOut, categories } = payout;
  return {
    id: payout.id,
    object: 'payout',
    account: payout.account,
    amount: payout.amount,
    currency: payout.currency,
    status: payout.status,
    tie_out: tieOutOf(payout),
    explanation: explanations(providerOf(payout.account).name)[tieOutOf(payout)],
    verdict,
    rows: categories.reduce((sum, { rows }) => sum + rows, 0),
    rows_net: tieOut === 'tied' || tieOut === 'differs' ? netOf(payout) : null,
    totals_by_category: categories,
    failure: payout.failure,
    arrival_on: payout.arrivalOn,
    created_at: payout.createdAt.toISOString(),
  };
}
