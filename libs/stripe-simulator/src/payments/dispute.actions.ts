import type Stripe from 'stripe';
import { settlementOf } from '../books/currency.rules.js';
import { book } from '../books/transaction.actions.js';
import type { Account } from '../state/account.state.js';
import { invalidRequest } from '../state/api.error.js';
import { idOf, newId } from '../state/object.id.js';
import { DAY_SECONDS } from '../state/simulated.clock.js';
import { paidChargeOf } from './charge.actions.js';

export interface NewDispute {
  intent: string;
  amount?: number;
  inquiry?: boolean;
  reason?: string;
}

const NO_EVIDENCE: Stripe.Dispute.Evidence = {
  access_activity_log: null,
  appeal: null,
  billing_address: null,
  cancellation_policy: null,
  cancellation_policy_disclosure: null,
  cancellation_rebuttal: null,
  customer_communication: null,
  customer_email_address: null,
  customer_name: null,
  customer_purchase_ip: null,
  customer_signature: null,
  duplicate_charge_documentation: null,
  duplicate_charge_explanation: null,
  duplicate_charge_id: null,
  enhanced_evidence: {},
  product_description: null,
  receipt: null,
  refund_policy: null,
  refund_policy_disclosure: null,
  refund_refusal_explanation: null,
  service_date: null,
  service_documentation: null,
  shipping_address: null,
  shipping_carrier: null,
  shipping_date: null,
  shipping_documentation: null,
  shipping_tracking_number: null,
  uncategorized_file: null,
  uncategorized_text: null,
};

/** Each movement converts at the rate of its own day, and the fee is never returned. */
function moveFunds(account: Account, dispute: Stripe.Dispute, isReversal: boolean): Stripe.Dispute {
  const { settings } = account;
  const transaction = book(account, {
    ...settlementOf(settings, isReversal ? dispute.amount : -dispute.amount, dispute.currency),
    fee: isReversal ? 0 : settings.disputeFee,
    type: 'adjustment',
    reportingCategory: isReversal ? 'dispute_reversal' : 'dispute',
    source: dispute.id,
    description: `Chargeback ${isReversal ? 'reversal' : 'withdrawal'} for ${idOf(dispute.charge)}`,
  });
  return account.disputes.update(dispute.id, {
    balance_transactions: [...dispute.balance_transactions, transaction],
    is_charge_refundable: isReversal,
    status: isReversal ? 'won' : 'needs_response',
  });
}

export function openDispute(account: Account, params: NewDispute): Stripe.Dispute {
  const charge = paidChargeOf(account, params.intent);
  const created = account.clock.nowSeconds();
  account.charges.update(charge.id, { disputed: true });
  const inquiry = account.disputes.insert({
    id: newId('du'),
    object: 'dispute',
    amount: params.amount ?? charge.amount_captured,
    balance_transactions: [],
    charge: charge.id,
    created,
    currency: charge.currency,
    enhanced_eligibility_types: [],
    evidence: NO_EVIDENCE,
    evidence_details: {
      due_by: created + 14 * DAY_SECONDS,
      enhanced_eligibility: {},
      has_evidence: false,
      past_due: false,
      submission_count: 0,
      submission_method: 'not_submitted',
    },
    intended_submission_method: null,
    is_charge_refundable: true,
    livemode: false,
    metadata: {},
    payment_intent: params.intent,
    reason: params.reason ?? 'fraudulent',
    status: 'warning_needs_response',
  });
  if (params.inquiry) return account.emit('charge.dispute.created', inquiry);
  const dispute = account.emit('charge.dispute.created', moveFunds(account, inquiry, false));
  return account.emit('charge.dispute.funds_withdrawn', dispute);
}

function disputeIn(account: Account, id: string, status: Stripe.Dispute.Status): Stripe.Dispute {
  const dispute = account.disputes.get(id);
  if (dispute.status !== status) {
    throw invalidRequest(`Dispute ${id} has a status of ${dispute.status}, not ${status}.`);
  }
  return dispute;
}

export function escalateInquiry(account: Account, id: string): Stripe.Dispute {
  const dispute = moveFunds(account, disputeIn(account, id, 'warning_needs_response'), false);
  account.emit('charge.dispute.updated', dispute);
  return account.emit('charge.dispute.funds_withdrawn', dispute);
}

export function closeInquiry(account: Account, id: string): Stripe.Dispute {
  disputeIn(account, id, 'warning_needs_response');
  const dispute = account.disputes.update(id, { status: 'warning_closed' });
  return account.emit('charge.dispute.closed', dispute);
}

export function winDispute(account: Account, id: string): Stripe.Dispute {
  const dispute = moveFunds(account, disputeIn(account, id, 'needs_response'), true);
  account.emit('charge.dispute.closed', dispute);
  return account.emit('charge.dispute.funds_reinstated', dispute);
}

export function loseDispute(account: Account, id: string): Stripe.Dispute {
  disputeIn(account, id, 'needs_response');
  return account.emit('charge.dispute.closed', account.disputes.update(id, { status: 'lost' }));
}
