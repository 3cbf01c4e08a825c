import { scaled } from '#core';
import type { DisputeEntry, ProviderDispute } from '#providers';
import type { Payment } from './payment.entity.js';
import type { DisputeMovement } from './dispute-movement.entity.js';

// How far a rate may have moved since the withdrawal, for a row still to be taken as an expected
// amount. A won dispute is known to come back whole, so its row need only be told from a correction.
const RATE_DRIFT = 0.1;
const RATE_DRIFT_IF_WON = 0.5;

/** What the movements have taken from the balance, less what they have returned. */
export function netWithdrawn(movements: DisputeMovement[]): number {
  return movements.reduce((net, { amount }) => net - amount, 0);
}

/** The movements for those of the dispute's balance transactions that are not `known` yet. */
export function newMovements(
  dispute: ProviderDispute,
  known: DisputeMovement[],
  { account, amountRefunded }: Pick<Payment, 'account' | 'amountRefunded'>,
): DisputeMovement[] {
  // The withdrawal goes first: the other rows are valued by it.
  const withdrawal = dispute.entries.find(({ amount }) => amount < 0);
  const entries = new Set(withdrawal ? [withdrawal, ...dispute.entries] : dispute.entries);
  const valueOf = (entry: DisputeEntry, outstanding: number): number | undefined => {
    if (entry.currency === dispute.currency || entry.amount === 0) return entry.amount;
    if (entry === withdrawal) return -dispute.amount;
    // With no rate to go by, the row is left for the report to raise.
    if (entry.currency !== withdrawal?.currency) return undefined;
    const estimate = scaled(entry.amount, BigInt(dispute.amount), BigInt(-withdrawal.amount));
    return convertedValue(estimate, dispute, outstanding, amountRefunded);
  };

  const added: DisputeMovement[] = [];
  for (const entry of entries) {
    if (known.some(({ id }) => id === entry.id)) continue;
    const amount = valueOf(entry, netWithdrawn([...known, ...added]));
    if (amount === undefined) continue;
    const { id, amount: settledAmount, currency: settledCurrency, createdAt } = entry;
    const disputeId = dispute.id;
    added.push({ id, disputeId, account, amount, settledAmount, settledCurrency, createdAt });
  }
  return added;
}

/**
 * A provider may give a converted row neither a rate nor an amount in the shopper's currency. `estimate` is
 * the row at the withdrawal's rate. If it is close to an amount that the provider is expected to move, it
 * is that amount at another day's rate.
 */
function convertedValue(
  estimate: number,
  { status, amount }: ProviderDispute,
  outstanding: number,
  refunded: number,
): number {
  const withdrawnAgain = outstanding - amount;
  const returns =
    status === 'won' ? [outstanding] : status === 'lost' ? [refunded] : [outstanding, refunded];
  const drift = status === 'won' ? RATE_DRIFT_IF_WON : RATE_DRIFT;
  const expected = [withdrawnAgain, ...returns].find(
    (value) => Math.abs(estimate - value) <= drift * Math.abs(value),
  );
  // What comes back beyond what was taken is the rate having moved.
  return Math.min(expected ?? estimate, Math.max(outstanding, 0));
}
