import { Injectable } from '@nestjs/common';
import { after, backoffMs, Clock, HOUR_MS, SECOND_MS } from '#core';
import { Database, Jobs } from '#db';
import { Providers } from '#providers';
import { ExceptionReview } from './exception.review.js';
import { BooksLock } from '../sql/books-lock.js';
import { type DisputeIds, DisputeReview } from './dispute-review.js';

const PAGE_ROWS = 200;
// A replica of the previous version can still store a dispute without its movements.
const POLL_MS = HOUR_MS;
const RETRY_BACKOFF = { firstMs: 10 * SECOND_MS, factor: 3, capMs: 6 * HOUR_MS };

/** Reads each dispute that was stored without its movements, which corrects its postings. */
@Injectable()
export class DisputeBackfill {
  constructor(
    jobs: Jobs,
    providers: Providers,
    private readonly database: Database,
    private readonly disputes: DisputeReview,
    private readonly exceptions: ExceptionReview,
    private readonly lock: BooksLock,
    private readonly clock: Clock,
  ) {
    for (const account of providers.accounts) {
      jobs.define({
        id: `disputes:${account}`,
        run: (failedPasses) => this.run(account, Number(failedPasses)),
      });
    }
  }

  private async run(
    account: string,
    failedPasses: number,
  ): Promise<{ dueAt: Date; bookmark?: string }> {
    let [hasRead, hasFailed] = [false, false];
    for (let last: string | undefined = ''; last !== undefined;) {
      const disputes: DisputeIds[] = await this.database.query(
        `SELECT id, payment_id paymentId FROM disputes
         WHERE account = ? AND net_withdrawn IS NULL AND id > ? ORDER BY id LIMIT ${PAGE_ROWS}`,
        [account, last],
      );
      for (const dispute of disputes) {
        if (this.lock.isStopping) return { dueAt: this.clock.now() };
        if (await this.disputes.read(account, dispute)) hasRead = true;
        else hasFailed = true;
      }
      last = disputes[PAGE_ROWS - 1]?.id;
    }
    if (hasRead) {
      await this.disputes.matchAgain(account, {});
      await this.exceptions.all(account, {});
    }
    const failures = hasFailed ? failedPasses + 1 : 0;
    const waitMs = hasFailed ? backoffMs(failures, RETRY_BACKOFF) : POLL_MS;
    return { dueAt: after(this.clock.now(), waitMs), bookmark: String(failures) };
  }
}
