import type { CategoryKind, StandardCategory } from '../connector/books-format.js';

function each<Value>(names: string, value: Value): [string, Value][] {
  return names.split(/\s+/).map((name) => [name, value]);
}

/** Stripe's reporting categories, but for the standard ones, which it spells as we do. */
export const CATEGORIES = new Map([
  ...each<CategoryKind>('fee tax network_cost', 'fee'),
  ...each<CategoryKind>(
    `risk_reserved_funds connect_reserved_funds payment_network_reserve_hold
     payment_network_reserve_release payout_minimum_balance_hold payout_minimum_balance_release`,
    'reserve',
  ),
  ...each<CategoryKind>(
    `topup topup_reversal transfer transfer_reversal platform_earning
     platform_earning_refund connect_collection_transfer advance advance_funding
     anticipation_repayment contribution climate_order_purchase climate_order_refund
     financing_paydown financing_paydown_reversal financing_payout financing_payout_reversal
     issuing_authorization_hold issuing_authorization_release issuing_disbursement issuing_dispute
     issuing_transaction stripe_balance_payment_debit stripe_balance_payment_debit_reversal
     unreconciled_customer_funds fee_credit_funding inbound_transfer inbound_transfer_reversal
     issuing_dispute_provisional_credit issuing_dispute_provisional_credit_reversal
     obligation_outbound obligation_reversal_inbound tax_fund`,
    'other',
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
export function adjustmentCategory(sourceId: string | null, gross: number): StandardCategory {
  return /^(dp|du|pdp)_/.test(sourceId ?? '') ? disputeCategory(gross) : 'other_adjustment';
}

function disputeCategory(gross: number): StandardCategory {
  return gross < 0 ? 'dispute' : 'dispute_reversal';
}

export function isChargeId(id: string | null): boolean {
  return /^(ch|py)_/.test(id ?? '');
}
