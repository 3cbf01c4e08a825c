import type { Book, MovementKind } from '#ledger';
import { FEE_CATEGORIES } from '#providers';

export type RecordType = 'payment' | 'refund' | 'dispute';

/** A category that a record of ours can stand behind. */
export interface ShopperCategory {
  record: RecordType;
  /** Our posting for the same money. A failed bank debit and the rest of a hold have none. */
  movement: MovementKind | null;
  /** Which way it moves Stripe's balance. */
  sign: 1 | -1;
  book: Book;
}

/** Older API versions book a partial capture as the whole hold, and this for the rest. */
export const CAPTURE_REVERSAL = 'partial_capture_reversal';

export const SHOPPER_CATEGORIES = new Map<string, ShopperCategory>([
  ['charge', { record: 'payment', movement: 'charge', sign: 1, book: 'sales' }],
  ['charge_failure', { record: 'payment', movement: null, sign: -1, book: 'sales' }],
  [CAPTURE_REVERSAL, { record: 'payment', movement: null, sign: -1, book: 'sales' }],
  ['refund', { record: 'refund', movement: 'refund', sign: -1, book: 'refunds' }],
  ['refund_failure', { record: 'refund', movement: 'refund_reversal', sign: 1, book: 'refunds' }],
  ['dispute', { record: 'dispute', movement: 'dispute', sign: -1, book: 'disputes' }],
  [
    'dispute_reversal',
    { record: 'dispute', movement: 'dispute_reversal', sign: 1, book: 'disputes' },
  ],
]);

function each<Value>(names: string, value: Value): [string, Value][] {
  return names.split(/\s+/).map((name) => [name, value]);
}

/** Our own row, for a gap in the balance that finance accepted. */
export const BALANCE_CORRECTION = 'balance_correction';

/** The rest of Stripe's reporting categories. The set is open, so any other is a difference. */
export const ACCOUNT_CATEGORIES = new Map<string, Book>([
  ...FEE_CATEGORIES.map((name): [string, Book] => [name, 'fees']),
  [BALANCE_CORRECTION, 'suspense'],
  ...each<Book>('payout payout_reversal', 'payouts'),
  ...each<Book>(
    `risk_reserved_funds connect_reserved_funds payment_network_reserve_hold
     payment_network_reserve_release payout_minimum_balance_hold payout_minimum_balance_release`,
    'reserves',
  ),
  // Unless it is of a payment of ours.
  [CAPTURE_REVERSAL, 'external'],
  ...each<Book>(
    `other_adjustment topup topup_reversal transfer transfer_reversal platform_earning
     platform_earning_refund connect_collection_transfer advance advance_funding
     anticipation_repayment contribution climate_order_purchase climate_order_refund
     financing_paydown financing_paydown_reversal financing_payout financing_payout_reversal
     issuing_authorization_hold issuing_authorization_release issuing_disbursement issuing_dispute
     issuing_transaction stripe_balance_payment_debit stripe_balance_payment_debit_reversal
     unreconciled_customer_funds fee_credit_funding inbound_transfer inbound_transfer_reversal
     issuing_dispute_provisional_credit issuing_dispute_provisional_credit_reversal
     obligation_outbound obligation_reversal_inbound tax_fund`,
    'other_activity',
  ),
]);

/** The Dashboard's exports give a `type`. Those not named here are spelled as their category. */
const CATEGORY_OF_TYPE = new Map([
  ['payment', 'charge'],
  ['payment_refund', 'refund'],
  ...each('payment_failure_refund payment_reversal', 'charge_failure'),
  ...each('payout_cancel payout_failure', 'payout_reversal'),
  ...each('stripe_fee stripe_fx_fee', 'fee'),
  ['tax_fee', 'tax'],
  ...each('reserved_funds reserve_hold reserve_release', 'risk_reserved_funds'),
  ['reserve_transaction', 'connect_reserved_funds'],
  ['application_fee', 'platform_earning'],
  ['application_fee_refund', 'platform_earning_refund'],
  ...each('transfer_cancel transfer_failure transfer_refund', 'transfer_reversal'),
  ['payment_unreconciled', 'unreconciled_customer_funds'],
]);

/** A line of one of the Dashboard's exports. */
interface TypedLine {
  type: string;
  sourceId: string | null;
  gross: number;
  description: string;
}

export function categoryOfType({ type, sourceId, gross, description }: TypedLine): string {
  const category = CATEGORY_OF_TYPE.get(type) ?? type;
  // A bank refund that fails comes back under the type that it left with.
  if (category === 'refund' && gross > 0) return 'refund_failure';
  if (category === 'dispute') return disputeCategory(gross);
  if (category !== 'adjustment') return category;
  // One type covers disputes, failed refunds and more, which only the source tells apart.
  if (/^(re|pyr)_/.test(sourceId ?? '')) return 'refund_failure';
  if (!isChargeId(sourceId)) return adjustmentCategory(sourceId, gross);
  // These exports can name the charge in place of its dispute or its refund.
  return gross > 0 && /^refund/i.test(description) ? 'refund_failure' : disputeCategory(gross);
}

/** An adjustment to a dispute is one of that dispute's movements. */
export function adjustmentCategory(sourceId: string | null, gross: number): string {
  return /^(dp|du|pdp)_/.test(sourceId ?? '') ? disputeCategory(gross) : 'other_adjustment';
}

function disputeCategory(gross: number): string {
  return gross < 0 ? 'dispute' : 'dispute_reversal';
}

export function isChargeId(id: string | null): boolean {
  return /^(ch|py)_/.test(id ?? '');
}

export function isPayoutCategory(category: string): boolean {
  return ACCOUNT_CATEGORIES.get(category) === 'payouts';
}
