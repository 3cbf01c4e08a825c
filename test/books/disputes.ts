import { expect } from 'vitest';
import type { Books } from './books.js';

type Payment = { id: string };

export async function disputesOf({ system }: Books, { id }: Payment): Promise<any[]> {
  return (await system.api.get(`/payments/${id}/disputes`)).body.data;
}

/** The postings of a payment's disputes, sorted. */
export async function postingsOf({ system }: Books, { id }: Payment) {
  const sql = "SELECT kind, amount FROM postings WHERE payment_id = ? AND kind LIKE 'dispute%'";
  return (await system.sql(sql, [id])).map(({ kind, amount }) => `${kind} ${amount}`).sort();
}

export async function eventsOf({ system }: Books, { id }: Payment) {
  const events = await system.sql(
    "SELECT type FROM events WHERE payment_id = ? AND type LIKE 'dispute.%' ORDER BY payment_version",
    [id],
  );
  return events.map(({ type }) => type);
}

/** The balances that are neither confirmed by Stripe nor explained. */
export async function clearing(books: Books) {
  for (const { unitemised } of (await books.get('clearing')).balances) expect(unitemised).toBe(0);
  const balances = Object.entries(await books.ledger());
  return balances.filter(([book]) => /^(provider_clearing|suspense) /.test(book));
}
