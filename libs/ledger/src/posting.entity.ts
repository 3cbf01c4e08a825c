import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, TimeColumn } from '#db';

/** The ledger's accounts, called books here because "account" means a Stripe account. */
export type Book = 'sales' | 'refunds' | 'disputes' | 'provider_clearing';

export type PostingKind = 'charge' | 'refund' | 'dispute' | `${'refund' | 'dispute'}_reversal`;

/** Money leaving one book (its credit) and entering another (its debit), so it always balances. */
@Entity('postings')
export class Posting {
  /** What caused it. A source posts each kind once. */
  @ExactColumn({ primary: true }) sourceId!: string;
  @ExactColumn({ primary: true }) kind!: PostingKind;
  @ExactColumn() account!: string;
  @ExactColumn({ nullable: true }) paymentId!: string | null;
  @ExactColumn() fromBook!: Book;
  @ExactColumn() toBook!: Book;
  @IntegerColumn() amount!: number;
  @ExactColumn() currency!: string;
  @TimeColumn() postedAt!: Date;
}
