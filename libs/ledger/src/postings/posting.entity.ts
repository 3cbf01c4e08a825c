import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, TimeColumn } from '#db';

/** The ledger's accounts, called books here because "account" means a provider account. */
export type Book =
  | 'sales'
  | 'refunds'
  | 'disputes'
  /** What we have recorded and the provider's books have not yet confirmed. */
  | 'provider_clearing'
  | 'provider_balance'
  /** Takes in the shopper's currency and gives out the settlement currency. */
  | 'conversion'
  | 'exchange_differences'
  | 'fees'
  | 'reserves'
  | 'payouts'
  | 'other_activity'
  /** Other systems' sales on the same provider account. */
  | 'external'
  /** In the provider's books, and not yet explained. */
  | 'suspense';

export type MovementKind = 'charge' | 'refund' | 'dispute' | `${'refund' | 'dispute'}_reversal`;

export type PostingKind = MovementKind | 'settlement' | 'fee' | 'exchange_difference';

/** Money leaving one book (its credit) and entering another (its debit), so it always balances. */
@Entity('postings')
export class Posting {
  /** What caused it. A source posts each kind once. */
  @ExactColumn({ primary: true }) sourceId!: string;
  @ExactColumn({ primary: true }) kind!: PostingKind;
  @ExactColumn({ primary: true }) account!: string;
  @ExactColumn({ nullable: true }) paymentId!: string | null;
  @ExactColumn() fromBook!: Book;
  @ExactColumn() toBook!: Book;
  @IntegerColumn() amount!: number;
  @ExactColumn() currency!: string;
  @TimeColumn() postedAt!: Date;
}
