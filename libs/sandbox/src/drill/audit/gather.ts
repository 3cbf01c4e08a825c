import { SECOND_MS } from '#core';
import type { AccountControls } from '#sandbox/stripe-simulator';
import { Rows } from '../system/rows.js';
import type { Facts, Shown, Stored, StripeBooks, Witnessed } from './facts.js';

/** Reads our tables and the simulator's books since the drill began. The system must be at rest. */
export async function gatherFacts(
  databaseUrl: string,
  simulator: AccountControls,
  witnessed: Witnessed,
  since: Date,
): Promise<Facts> {
  const stored = await Rows.using(databaseUrl, readStored);
  return { ...witnessed, stored, stripe: readBooks(simulator, since) };
}

async function readStored(rows: Rows): Promise<Stored> {
  const events = await rows.select<{ type: string; data: string }>(
    'SELECT type, data FROM events ORDER BY write_order',
  );
  const queued = await rows.select<{ id: string }>(
    'SELECT subject_id id FROM operations WHERE due_at IS NOT NULL',
  );
  const notices = await rows.select<{ at: Date }>(
    "SELECT opened_at at FROM exceptions WHERE cause = 'database_restored' ORDER BY opened_at",
  );
  return {
    payments: await rows.select(
      `SELECT id, status, amount, currency, amount_captured, amount_refunded, amount_reserved,
         provider_id, flag, closing, created_at FROM payments`,
    ),
    refunds: await rows.select(
      `SELECT id, payment_id, status, amount, origin, provider_id, flagged_at IS NOT NULL flagged,
         created_at FROM refunds`,
    ),
    postings: await rows.select(
      'SELECT source_id, from_book, to_book, amount, currency FROM postings',
    ),
    events: events.map(({ type, data }) => ({ type, data: JSON.parse(data) as Shown })),
    queued: queued.map(({ id }) => id),
    restoreNotices: notices.map(({ at }) => at),
  };
}

// The simulator's controls never expand a reference, so each is an id.
function readBooks(
  { intents, charges, refunds, books }: AccountControls,
  since: Date,
): StripeBooks {
  return {
    intents: intents.list(),
    charges: charges
      .list()
      .map(({ id, payment_intent }) => ({ id, intent: payment_intent as string })),
    refunds: refunds.list().map(({ id, amount, currency, status, metadata, payment_intent }) => ({
      id,
      amount,
      currency,
      status: status ?? '',
      metadata: metadata ?? {},
      intent: payment_intent as string,
    })),
    transactions: books
      .transactions()
      .filter(({ created }) => (created + 1) * SECOND_MS > since.getTime())
      .map(({ source, amount, currency }) => ({ source: source as string, amount, currency })),
  };
}
