import { groupBy } from '#core';
import { countBy, sum } from '../tally.js';
import { type CaseFile, holdsMoney, isFailure, isLive } from './case-file.js';
import type { StoredPayment, StoredRefund } from './facts.js';

/** Each payment has reached what its provider has, and each of theirs with money has its payment. */
export function checkPayments(file: CaseFile): void {
  const { stored, theirs } = file.facts;
  const refunds = groupBy(stored.refunds, ({ payment_id }) => payment_id);
  for (const payment of stored.payments) {
    const { id, account, status, provider_id, flag } = payment;
    if (isFailure(status)) file.checkPaymentFailure(id, provider_id, `stored as ${status}`);
    else if (status !== 'succeeded') file.report('unresolved', id, `still ${status}`);
    else if (file.theirPayments.get(provider_id)?.status !== 'succeeded') {
      file.report('lost_payments', id, 'stored as succeeded, but the provider took no money');
    }
    if (stored.queued.has(id))
      file.report(
        'unresolved',
        id,
        `${status} on ${account}, and still has an operation in the queue: ${stored.queued.get(id)}`,
      );
    if (flag) file.report('ledger_mismatches', id, `flagged: ${flag}`);
    checkAmounts(file, payment, refunds.get(id) ?? []);
  }
  const attached = new Set(stored.payments.map(({ provider_id }) => provider_id));
  for (const { id, status } of theirs.payments.filter(holdsMoney)) {
    if (!attached.has(id)) file.report('lost_payments', id, `${status}, but no payment has it`);
  }
}

function checkAmounts(file: CaseFile, payment: StoredPayment, refunds: StoredRefund[]): void {
  const { id } = payment;
  const total = (counts: (status: string) => boolean): number =>
    sum(refunds.filter(({ status }) => counts(status)).map(({ amount }) => amount));
  const refunded = total((status) => status === 'succeeded');
  const reserved = total((status) => status !== 'failed');
  file.expectEqual(id, 'amount_refunded', payment.amount_refunded, refunded);
  file.expectEqual(id, 'amount_reserved', payment.amount_reserved, reserved);
  const made = file.theirPayments.get(payment.provider_id);
  file.expectEqual(id, 'amount_captured', payment.amount_captured, made?.amount_received ?? 0);
  if (!made) return;
  file.expectEqual(id, 'amount', payment.amount, made.amount);
  file.expectEqual(id, 'currency', payment.currency, made.currency);
}

/** The same for refunds. Gives those that are rightly with finance. */
export function checkRefunds(file: CaseFile): StoredRefund[] {
  const { stored, theirs, refundErrors, outsideRefunds, restores } = file.facts;
  // A refund may go to finance only if a stored 500 or a refund made at the provider explains it.
  const rivals = outsideRefunds.flatMap((id) => file.theirRefunds.get(id)?.payment ?? []);
  const excuses = countBy([...refundErrors, ...rivals], (providerId) => providerId);
  const handedToFinance: StoredRefund[] = [];
  for (const refund of stored.refunds) {
    const { id, status, flagged } = refund;
    const providerId = file.payments.get(refund.payment_id)?.provider_id ?? '';
    const left = excuses[providerId] ?? 0;
    const hasLanded = file.madeForRefund.has(id);
    // A restore may have lost its cancellation.
    const wasInCopy = restores.some(({ untilMs }) => refund.created_at.getTime() < untilMs);
    if (status === 'pending' && flagged && !hasLanded && (left > 0 || wasInCopy)) {
      if (!wasInCopy) excuses[providerId] = left - 1;
      handedToFinance.push(refund);
    } else if (status === 'pending' || stored.queued.has(id)) {
      file.report(
        'unresolved',
        id,
        `still open, as ${status}: ${stored.queued.get(id) ?? 'not in the queue'}`,
      );
    } else {
      checkDecidedRefund(file, refund, providerId);
    }
  }
  const known = new Set(stored.refunds.map(({ provider_id }) => provider_id));
  for (const { id } of theirs.refunds.filter(isLive)) {
    if (!known.has(id)) file.report('lost_payments', id, 'refunded, but no refund of ours has it');
  }
  return handedToFinance;
}

function checkDecidedRefund(file: CaseFile, refund: StoredRefund, providerId: string): void {
  const { id, status, provider_id } = refund;
  const made = file.theirRefunds.get(provider_id);
  if (status === 'failed') file.checkRefundFailure(id, provider_id, 'stored as failed');
  else if (!made)
    file.report('lost_payments', id, `${status}, but the provider has no such refund`);
  if (!made) return;
  file.expectEqual(id, 'status', status, made.status);
  file.expectEqual(id, 'amount', refund.amount, made.amount);
  file.expectEqual(id, "the provider's id", providerId, made.payment);
  file.expectEqual(id, 'origin', refund.origin, made.ourId ? 'api' : 'provider');
}
