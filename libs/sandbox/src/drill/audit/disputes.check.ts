import { groupBy } from '#core';
import { byId, type CaseFile } from './case-file.js';
import type { Exchange, ProviderBooks } from './facts.js';

type Dispute = ProviderBooks['disputes'][number];

/** Each dispute is stored as its provider has it, and each answer to one was given once and told truly. */
export function checkDisputes(file: CaseFile): void {
  const { exchanges, stored, theirs } = file.facts;
  const rows = byId(stored.disputes);
  const asked = groupBy(exchanges, ({ target }) => target);
  for (const dispute of theirs.disputes) {
    const { id, status, submissions } = dispute;
    const requests = asked.get(id) ?? [];
    const keys = requests.filter(({ kind }) => kind === 'submit').length;
    if (submissions > keys)
      file.report('other_duplicates', id, `${keys} keys became ${submissions} submissions`);
    for (const exchange of requests) checkRequest(file, exchange, dispute);

    const row = rows.get(id);
    if (!row) file.report('lost_payments', id, 'disputed, but no dispute of ours has it');
    else {
      file.expectEqual(id, 'status', row.status, status);
      file.expectEqual(id, 'submission_count', row.submission_count, submissions);
    }
  }

  const landed = new Set(theirs.disputes.flatMap(({ markers }) => markers));
  for (const { id, status, marker } of stored.disputeActions) {
    if (status === 'pending' || stored.queued.has(id)) file.report('unresolved', id, 'still open');
    if (status === 'failed' && landed.has(marker))
      file.report('false_failures', id, 'stored as failed, but Stripe has its evidence');
  }
}

function checkRequest(file: CaseFile, { kind, key, answers }: Exchange, dispute: Dispute): void {
  if (kind !== 'draft' && kind !== 'submit' && kind !== 'accept') return;
  const isDone = {
    draft: dispute.evidence.draft === key,
    submit: dispute.evidence.submit === key && dispute.submissions > 0,
    accept: dispute.status === 'lost',
  }[kind];
  for (const { status, code } of answers) {
    // An accept leaves no marker, so its retry gets this if a restore took its key.
    const isRefused = code === 'dispute_not_open' && kind !== 'accept';
    if (isDone && (status === 402 || isRefused))
      file.report('false_failures', key, `answered ${status}, but Stripe has the ${kind}`);
    if (!isDone && status === 200)
      file.report('ledger_mismatches', key, `answered 200, but Stripe has no such ${kind}`);
  }
}
