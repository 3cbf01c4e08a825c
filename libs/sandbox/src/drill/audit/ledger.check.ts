import { groupBy } from '#core';
import { Tally } from '../tally.js';
import { type CaseFile, isFailure } from './case-file.js';
import type { Setup, Shown, Stored } from './facts.js';
import { mayBeImportedAgain, pastIds } from './import.check.js';

const PROVIDER_BALANCE = 'provider_clearing';

/** Postings and the providers' transactions pair off, one for one. */
export function checkPostings(file: CaseFile): void {
  const { stored, theirs } = file.facts;
  const surplus = new Tally();
  for (const { source, book, amount, currency } of theirs.transactions)
    surplus.add(`${source} ${book} ${amount} ${currency}`, -1);
  for (const { source_id, from_book, to_book, amount, currency } of stored.postings) {
    const source = file.payments.get(source_id) ?? file.refunds.get(source_id);
    const isInflow = to_book === PROVIDER_BALANCE;
    if (!isInflow && from_book !== PROVIDER_BALANCE) {
      file.report('ledger_mismatches', source_id, `a posting goes from ${from_book} to ${to_book}`);
    }
    const movement = isInflow ? `${from_book} ${amount}` : `${to_book} ${-amount}`;
    surplus.add(`${source?.provider_id ?? source_id} ${movement} ${currency}`);
  }
  for (const [movement, count] of Object.entries(surplus.counts)) {
    if (count === 0) continue;
    const detail =
      count > 0 ? "posted, but not in the provider's books" : 'at the provider, but not posted';
    file.report('ledger_mismatches', movement, detail);
  }
}

/** The feed announces each outcome once and last, and announces nothing that did not happen. */
export function checkEvents(file: CaseFile): void {
  const { payments, refunds, setups, disputes, events } = file.facts.stored;
  const bySubject = groupBy(events, ({ data }) => data.id);
  const unannounced = pastIds(file);
  const rows = { payment: payments, refund: refunds, setup: setups };
  for (const object of ['payment', 'refund', 'setup'] as const) {
    for (const row of rows[object]) {
      const own = bySubject.get(row.id) ?? [];
      if (unannounced.has(row.id) || (own.length === 0 && mayBeImportedAgain(file, row))) continue;
      checkOutcome(file, object, row, own);
    }
  }
  for (const { id, status } of disputes.filter(({ id }) => !unannounced.has(id)))
    file.expectEqual(id, 'the status announced', bySubject.get(id)?.at(-1)?.data.status, status);
  const stored = new Set([...payments, ...refunds, ...setups, ...disputes].map(({ id }) => id));
  for (const { type, data } of events) {
    const { id, provider_id } = data;
    if (!stored.has(id)) {
      file.report('lost_payments', id, `announced by ${type}, but not stored`);
    }
    if (type === 'payment.failed' || type === 'payment.canceled') {
      file.checkPaymentFailure(id, provider_id, `announced by ${type}`);
    }
    if (type === 'refund.failed') file.checkRefundFailure(id, provider_id, `announced by ${type}`);
  }
}

function checkOutcome(
  file: CaseFile,
  object: 'payment' | 'refund' | 'setup',
  row: Setup & Partial<Shown>,
  events: Stored['events'],
): void {
  const { id, status } = row;
  if (status !== 'succeeded' && !isFailure(status)) return;
  if (file.superseded.has(id))
    return file.expectEqual(id, 'the number of events', events.length, 0);
  const last = events.at(-1);
  file.expectEqual(id, 'the last event', last?.type, `${object}.${status}`);
  file.expectEqual(id, "the event's amount", last?.data.amount, row.amount);
  file.expectEqual(id, "the event's capture", last?.data.amount_captured, row.amount_captured);
  const outcomes = events.filter(
    ({ data }) => data.status === 'succeeded' || isFailure(data.status),
  );
  // Only a refund can succeed and then fail.
  const isReversal =
    object === 'refund' && status === 'failed' && outcomes[0]?.data.status === 'succeeded';
  file.expectEqual(id, 'the number of outcomes announced', outcomes.length, isReversal ? 2 : 1);
}
