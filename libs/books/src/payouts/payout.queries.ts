import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { existing, type Page, DEFAULT_ACCOUNT, type PageRequest } from '#core';
import { RowQueries } from '../bookkeeping/row.queries.js';
import type { RowDto } from '../rows/row.dto.js';
import { type AccountPage, findPage, findById } from '../sql/paging.js';
import { Verdicts } from '../verdicts/verdicts.js';
import { Payout } from '../store/payout.entity.js';
import { type PayoutDto, toPayoutDto } from './payout.dto.js';
import type { TransitPayout } from '../store/snapshot.js';

@Injectable()
export class PayoutQueries {
  constructor(
    @InjectRepository(Payout) private readonly payouts: Repository<Payout>,
    private readonly rowQueries: RowQueries,
    private readonly verdicts: Verdicts,
  ) {}

  /** Looks in every account, `preferred` first. */
  async find(id: string, preferred = DEFAULT_ACCOUNT): Promise<PayoutDto | undefined> {
    const payout = await findById(this.payouts, id, preferred);
    return payout && this.view(payout);
  }

  async get(id: string, preferred?: string): Promise<PayoutDto> {
    return existing(await this.find(id, preferred), 'payout');
  }

  /** Newest first. */
  async list(page: AccountPage): Promise<Page<PayoutDto>> {
    const payouts = await findPage(this.payouts, 'createdAt', page);
    const data: PayoutDto[] = [];
    for (const payout of payouts.slice(0, page.limit)) data.push(await this.view(payout));
    return { data, has_more: payouts.length > data.length };
  }

  async rows(id: string, page: PageRequest, preferred?: string): Promise<Page<RowDto>> {
    const { account } = await this.get(id, preferred);
    return this.rowQueries.ofPayout(id, { ...page, account });
  }

  /** Those sent by `end`, not returned by then, and due at the bank after `lastDay`. */
  inTransit(account: string, end: Date, lastDay: string): Promise<TransitPayout[]> {
    return this.payouts.query(
      `SELECT id, currency, amount, arrival_on FROM payouts
       WHERE account = ? AND created_at < ? AND (returned_at IS NULL OR returned_at >= ?)
       AND (arrival_on > ? OR returned_at IS NOT NULL OR status IN ('pending', 'in_transit'))
       ORDER BY created_at, id`,
      [account, end, end, lastDay],
    );
  }

  private async view(payout: Payout): Promise<PayoutDto> {
    return toPayoutDto(payout, await this.verdicts.ofPayout(payout));
  }
}
