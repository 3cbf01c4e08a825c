import type { Book } from '#ledger';
import { bookOf } from './day-totals.js';
import type { RowResult, StatementRow } from './row.entity.js';

/** A row of Stripe's books as the API shows it. */
export interface RowView {
  id: string;
  created_at: string;
  booked_on: string | null;
  category: string;
  currency: string;
  gross: number;
  fee: number | null;
  net: number | null;
  exchange_difference: number | null;
  customer_amount: number | null;
  customer_currency: string | null;
  description: string | null;
  source_id: string | null;
  payout_id: string | null;
  result: RowResult;
  book: Book;
  rule_id: string | null;
  payment_id: string | null;
  record_id: string | null;
}

export function rowView(row: StatementRow): RowView {
  const isConverted = row.convertedAmount !== null && row.result === 'matched';
  return {
    id: row.id,
    created_at: row.createdAt.toISOString(),
    booked_on: row.bookedOn,
    category: row.category,
    currency: row.currency,
    gross: row.gross,
    fee: row.fee,
    net: row.fee === null ? null : row.gross - row.fee,
    exchange_difference: row.exchangeDifference,
    customer_amount: isConverted ? Math.abs(row.convertedAmount ?? 0) : row.shopperAmount,
    customer_currency: isConverted ? row.convertedCurrency : row.shopperCurrency,
    description: row.description,
    source_id: row.sourceId,
    payout_id: row.payoutId,
    result: row.result,
    book: bookOf(row),
    rule_id: row.ruleId,
    payment_id: row.paymentId,
    record_id: row.recordId,
  };
}
