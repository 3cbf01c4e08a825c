import { Injectable } from '@nestjs/common';
import { Log } from '#core';
import { Database } from '#db';
import { PaymentSync } from '#payments';
import { ExceptionRegister, type Actor } from '../exceptions/exception.register.js';
import { Bookkeeper } from '../bookkeeping/bookkeeper.js';
import { type OurRecord, OurRecords } from '../matching/our-records.js';
import { SCAN_DEADLINE_MS } from '../sql/scan-deadline.js';

const PAGE_ROWS = 200;

export type DisputeIds = Pick<OurRecord, 'id' | 'paymentId'>;

/** Reads from the provider the disputes whose movements we lack, since no event will prompt it. */
@Injectable()
export class DisputeReview {
  constructor(
    private readonly database: Database,
    private readonly sync: PaymentSync,
    private readonly records: OurRecords,
    private readonly register: ExceptionRegister,
    private readonly bookkeeper: Bookkeeper,
    private readonly log: Log,
  ) {}

  /** For a run: a dispute that we know has a row that we do not, such as a currency correction. */
  async catchUp(account: string, actor: Actor): Promise<void> {
    const unrecorded = "cause IN ('not_recorded', 'reversal_not_recorded', 'booked_twice')";
    for await (const exceptions of this.register.live(account, unrecorded)) {
      const ids = new Set(exceptions.flatMap(({ recordId }) => recordId ?? []));
      const records = await this.records.byId(account, 'dispute', [...ids]);
      for (const id of ids) {
        const dispute = records.get('dispute', id);
        if (dispute) await this.read(account, dispute);
      }
    }
    await this.matchAgain(account, actor);
  }

  /** Gives false instead of throwing, so that one dispute does not hold up the rest. */
  async read(account: string, { id, paymentId }: DisputeIds): Promise<boolean> {
    try {
      const intentId = (await this.records.providerIdOf(paymentId)) ?? '';
      await this.sync.follow(
        {
          account,
          subject: 'dispute',
          objectId: id,
          providerPaymentId: intentId,
          hintedStatus: null,
        },
        'reconciler',
      );
      return true;
    } catch (error) {
      const ids = { payment_id: paymentId, dispute_id: id };
      this.log.warn({ err: error, ...ids }, 'a dispute could not be read; will retry');
      return false;
    }
  }

  /** Matches again the rows that came before their movement was stored, even accepted ones. */
  async matchAgain(account: string, actor: Actor): Promise<void> {
    const rows = await this.database.query<{ id: string }>(
      `SELECT m.id FROM dispute_movements m
       STRAIGHT_JOIN statement_rows r ON r.account = m.account AND r.id = m.id
       WHERE m.account = ? 
         AND (r.result = 'difference' OR r.category = 'other_adjustment' OR r.converted_amount <> m.amount)`,
      [account],
      SCAN_DEADLINE_MS,
    );
    for (let start = 0; start < rows.length; start += PAGE_ROWS) {
      const ids = rows.slice(start, start + PAGE_ROWS).map(({ id }) => id);
      await this.bookkeeper.write(account, actor, (books) => this.bookkeeper.review(books, ids));
    }
  }
}
