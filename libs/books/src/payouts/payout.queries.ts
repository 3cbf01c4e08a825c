import { Injectable } from '@nestjs/common';
import { existing, type Page, toPage } from '#core';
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

  async find(id: string): Promise<PayoutDto | undefined> {
    const payout = await this.payouts.table.get(id);
    return payout && this.view(payout);
  }

  async get(id: string): Promise<PayoutDto> {
    return existing(await this.find(id), 'payout');
  }

  /** Newest first. */
  async list({ account, limit, starting_after }: AccountPage): Promise<Page<PayoutDto>> {
    const last = await cursorRow(starting_after, (id) => this.payouts.table.get(id));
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

  async rows(id: string, page: Omit<AccountPage, 'account'>): Promise<Page<RowDto>> {
    return this.rowQueries.ofPayout(id, { ...page, account: (await this.get(id)).account });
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
