import { Injectable } from '@nestjs/common';
import { ExceptionRegister, type Actor } from '../exceptions/exception.register.js';
import { Bookkeeper, type Pass } from '../bookkeeping/bookkeeper.js';
import { CAPTURE_REVERSAL } from '../rows/categories.js';
import type { Reading } from '../rows/row.entity.js';
import { ProviderBooks } from '../bookkeeping/provider-books.js';

/** Fetches the reversal that explains a charge's row for the whole hold, whichever day it is of. */
@Injectable()
export class PartialCaptures {
  constructor(
    private readonly register: ExceptionRegister,
    private readonly provider: ProviderBooks,
    private readonly bookkeeper: Bookkeeper,
  ) {}

  async catchUp(account: string, actor: Actor, pass: Pass): Promise<void> {
    if (!this.provider.hasKey(account)) return;
    for await (const exceptions of this.register.live(account, "cause = 'hold_not_reversed'")) {
      for (const { ours, rowId } of exceptions) {
        const readings = ours?.source_id ? await this.reversalOf(account, ours.source_id) : [];
        if (!rowId || readings.length === 0) continue;
        // The run has counted the hold as a difference, and must count it again.
        const ids = [rowId, ...readings.map(({ id }) => id)];
        const count = async (sign: 1 | -1): Promise<void> => {
          const rows = await this.bookkeeper.byId(account, ids);
          for (const row of rows) if (row.seenIn === pass.id) pass.count(row, sign);
        };
        await this.bookkeeper.write(account, actor, async (books) => {
          await count(-1);
          await this.bookkeeper.book(books, readings);
          await count(1);
        });
      }
    }
  }

  /** Its source is a refund that the provider made by itself, or else the charge. */
  private async reversalOf(account: string, chargeId: string): Promise<Reading[]> {
    const refundIds = await this.provider.read(account, (api) => api.listRefundIds(chargeId));
    for (const sourceId of [...(refundIds ?? []), chargeId]) {
      const readings = await this.provider.ofSource(account, sourceId);
      const reversals = readings.filter(({ category }) => category === CAPTURE_REVERSAL);
      if (reversals.length > 0) return reversals;
    }
    return [];
  }
}
