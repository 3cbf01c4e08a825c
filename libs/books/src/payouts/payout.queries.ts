import { Injectable } from '@nestjs/common';
import { DEFAULT_ACCOUNT, existing, type Page, toPage } from '#core';
import { cursorRow, pageClauses } from '#db';
import { RowQueries } from '../bookkeeping/row.queries.js';
import type { RowDto } from '../rows/row.dto.js';
import type { AccountPage } from '../sql/account-page.js';
import { Verdicts } from '../verdicts/verdicts.js';
import type { Payout } from '../store/payout.entity.js';
import { PayoutTieOut } from './payout.tie-out.js';
import { type PayoutDto, toPayoutDto } from './payout.dto.js';

@Injectable()
export class PayoutQueries {
  constructor(
    private readonly payouts: PayoutTieOut,
    private readonly rowQueries: RowQueries,
    private readonly verdicts: Verdicts,
  ) {}

  /** Looks in every account. If several have a payout with this id, it gives that of `preferred`. */
  async find(id: string, preferred = DEFAULT_ACCOUNT): Promise<PayoutDto | undefined> {
    const clauses = 'WHERE id = ? ORDER BY account = ? DESC, account';
    const [payout] = await this.payouts.table.select(clauses, [id, preferred]);
    return payout && this.view(payout);
  }

  async get(id: string, preferred?: string): Promise<PayoutDto> {
    return existing(await this.find(id, preferred), 'payout');
  }

  /** Newest first. */
  async list({ account, limit, starting_after }: AccountPage): Promise<Page<PayoutDto>> {
    const last = await cursorRow(starting_after, (id) => this.payouts.stored(account, id));
    const clauses = pageClauses(
      [['account = ?', account]],
      { column: 'created_at', direction: 'DESC', after: last && [last.createdAt, last.id] },
      limit,
    );
    const page = toPage(await this.payouts.table.select(...clauses), limit, (payout) => payout);
    const data: PayoutDto[] = [];
    for (const payout of page.data) data.push(await this.view(payout));
    return { ...page, data };
  }

  async rows(
    id: string,
    page: Omit<AccountPage, 'account'>,
    preferred?: string,
  ): Promise<Page<RowDto>> {
    const { account } = await this.get(id, preferred);
    return this.rowQueries.ofPayout(id, { ...page, account });
  }

  /** Those sent by `end`, not returned by then, and due at the bank after `lastDay`. */
  inTransit(account: string, end: Date, lastDay: string): Promise<Payout[]> {
    return this.payouts.table.select(
      `WHERE account = ? AND created_at < ? AND (returned_at IS NULL OR returned_at >= ?)
       AND (arrival_on > ? OR returned_at IS NOT NULL OR status IN ('pending', 'in_transit'))
       ORDER BY created_at, id`,
      [account, end, end, lastDay],
    );
  }

  private async view(payout: Payout): Promise<PayoutDto> {
    return toPayoutDto(payout, await this.verdicts.ofPayout(payout));
  }
}
