import type { Movement, Posting } from '#ledger';
import type { DisputeMovement } from './dispute-movement.entity.js';
import type { Dispute } from './dispute.entity.js';

type Kind = 'dispute' | 'dispute_reversal';

export interface DisputeLedger {
  /** The movements that the ledger already accounts for. */
  known: DisputeMovement[];
  /** The postings of the dispute's payment. */
  posted: Posting[];
}

/**
 * The postings that bring the ledger into line with a dispute's movements: one for each, under its
 * balance transaction's id.
 *
 * The ledger may also hold whole-amount postings under the dispute's own id, from before movements
 * were stored. One that equals a movement stands for it, and any other is reversed.
 */
export function disputePostings(
  dispute: Dispute,
  added: DisputeMovement[],
  ledger: DisputeLedger,
  now: Date,
): Movement[] {
  const { paymentId, account } = dispute;
  const unchecked = uncheckedPostings(dispute, ledger);
  // A correction is dated today, because the month of the movement may be closed.
  const isCorrection = unchecked.length > 0;
  const postings = added
    .filter(({ amount }) => amount !== 0)
    .map((movement): Movement => ({
      sourceId: movement.id,
      kind: kindOf(movement),
      paymentId,
      account,
      amount: Math.abs(movement.amount),
      currency: dispute.currency,
      postedAt: isCorrection ? now : movement.createdAt,
    }));
  for (const { kind, amount, currency } of unchecked) {
    const same = postings.findIndex(
      (posting) =>
        posting.kind === kind && posting.amount === amount && posting.currency === currency,
    );
    const reversal = { sourceId: correctionId(dispute), kind: opposite(kind), amount, currency };
    if (same >= 0) postings.splice(same, 1);
    else postings.push({ ...reversal, paymentId, account, postedAt: now });
  }
  return postings;
}

/** The postings under the dispute's own id that neither stand for a movement nor are reversed. */
function uncheckedPostings(dispute: Dispute, { known, posted }: DisputeLedger): Posting[] {
  const has = (id: string, kind: Kind): boolean =>
    posted.some((posting) => posting.sourceId === id && posting.kind === kind);
  const standsForMovement = (kind: Posting['kind']): boolean =>
    known.some((one) => one.amount !== 0 && kindOf(one) === kind && !has(one.id, kindOf(one)));
  return posted.filter(
    ({ sourceId, kind }) =>
      sourceId === dispute.id &&
      !standsForMovement(kind) &&
      !has(correctionId(dispute), opposite(kind)),
  );
}

function kindOf({ amount }: DisputeMovement): Kind {
  return amount < 0 ? 'dispute' : 'dispute_reversal';
}

function opposite(kind: Posting['kind']): Kind {
  return kind === 'dispute' ? 'dispute_reversal' : 'dispute';
}

function correctionId({ id }: Dispute): string {
  return `${id}:correction`;
}
