import { Injectable } from '@nestjs/common';
import { Database, type Table, type Write } from '#db';
import { type Book, Posting } from './posting.entity.js';

const MOVEMENTS = {
  charge: { fromBook: 'sales', toBook: 'provider_clearing' },
  refund: { fromBook: 'provider_clearing', toBook: 'refunds' },
  refund_reversal: { fromBook: 'refunds', toBook: 'provider_clearing' },
  dispute: { fromBook: 'provider_clearing', toBook: 'disputes' },
  dispute_reversal: { fromBook: 'disputes', toBook: 'provider_clearing' },
} as const satisfies Record<string, { fromBook: Book; toBook: Book }>;

/** Money that a shopper paid or got back, in the currency that they paid in. */
export interface Movement extends Omit<Posting, 'kind' | 'fromBook' | 'toBook'> {
  kind: keyof typeof MOVEMENTS;
}

/** Postings are only ever added. A balance is their sum, so no row is a point of contention. */
@Injectable()
export class Ledger {
  private readonly postings: Table<Posting>;

  constructor(database: Database) {
    this.postings = database.table(Posting);
  }

  /** The write that posts a movement, for the commit of the change that caused it. */
  post(movement: Movement): Write {
    return this.postings.insert({ ...movement, ...MOVEMENTS[movement.kind] });
  }

  ofPayment(paymentId: string): Promise<Posting[]> {
    return this.postings.select('WHERE payment_id = ? ORDER BY posted_at, kind', [paymentId]);
  }
}
