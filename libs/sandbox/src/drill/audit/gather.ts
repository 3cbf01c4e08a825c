import { groupBy } from '#core';
import { Rows } from '../system/rows.js';
import { SHOPPER_DOMAIN } from './erasures.check.js';
import type { Facts, ProviderBooks, Shown, Stored, Witnessed } from './facts.js';

/** Reads our tables. The system must be at rest. */
export async function gatherFacts(
  databaseUrl: string,
  books: ProviderBooks[],
  witnessed: Witnessed,
): Promise<Facts> {
  const stored = await Rows.using(databaseUrl, readStored);
  return { ...witnessed, stored, theirs: joined(books) };
}

/** Of each table on one node. Nothing may be writing. */
export function checksumsAt(nodeUrl: string): Promise<Record<string, number>> {
  return Rows.using(nodeUrl, async (rows) => {
    const tables = await rows.select<{ name: string }>(
      'SELECT table_name name FROM information_schema.tables WHERE table_schema = DATABASE()',
    );
    const sums = await rows.select<{ Table: string; Checksum: number }>('CHECKSUM TABLE ??', [
      tables.map(({ name }) => name),
    ]);
    return Object.fromEntries(sums.map(({ Table, Checksum }) => [Table, Checksum]));
  });
}

/** The service names a row at PayPal by its transaction, a hyphen and more. No other id has a hyphen. */
export function transactionOf(rowId: string): string {
  return rowId.replace(/-.*/, '');
}

async function readStored(rows: Rows): Promise<Stored> {
  const events = await rows.select<{ id: string; type: string; data: string }>(
    'SELECT id, type, data FROM events ORDER BY write_order',
  );
  const queued = await rows.select<{ id: string; state: string }>(
    `SELECT subject_id id, CONCAT_WS(' ', 'attempt', attempts, 'due', due_at, last_error,
       provider_state, cancel_refusal) state
     FROM operations LEFT JOIN payments ON payments.id = subject_id WHERE due_at IS NOT NULL`,
  );
  const postings = await rows.select<Stored['postings'][number]>(
    'SELECT source_id, from_book, to_book, amount, currency FROM postings',
  );
  return {
    payments: await rows.select(
      `SELECT id, account, status, amount, currency, amount_captured, amount_refunded, amount_reserved,
         provider_id, flag, closing, reference, created_at FROM payments`,
    ),
    refunds: await rows.select(
      `SELECT id, account, payment_id, status, amount, origin, provider_id, flagged_at IS NOT NULL flagged,
         created_at FROM refunds`,
    ),
    setups: await rows.select(
      'SELECT id, status, provider_id, customer, payment_method FROM setups',
    ),
    disputes: await rows.select('SELECT id, status, submission_count FROM disputes'),
    disputeActions: await rows.select('SELECT id, status, marker FROM dispute_actions'),
    emails: await findEmails(rows),
    postings: postings.map((posting) => ({
      ...posting,
      source_id: transactionOf(posting.source_id),
    })),
    events: events.map(({ id, type, data }) => ({ id, type, data: JSON.parse(data) as Shown })),
    queued: new Map(queued.map(({ id, state }) => [id, state])),
    restoreNotices: await rows.select(
      "SELECT account, opened_at at FROM exceptions WHERE cause = 'database_restored' ORDER BY opened_at",
    ),
    restoreWaits: await rows.select(
      'SELECT id, finished_at IS NOT NULL isFinished FROM restore_waits',
    ),
  };
}

/** Searches every column of every table. */
async function findEmails(rows: Rows): Promise<Stored['emails']> {
  const columns = await rows.select<{ tableName: string; name: string }>(
    `SELECT table_name tableName, column_name name FROM information_schema.columns
     WHERE table_schema = DATABASE()`,
  );
  const address = new RegExp(`order-\\d+(?=@${SHOPPER_DOMAIN})`, 'g');
  const emails: Stored['emails'] = [];
  for (const [table, own] of groupBy(columns, ({ tableName }) => tableName)) {
    const whole = `CONCAT_WS(' ', ${own.map(() => 'CAST(?? AS BINARY)').join(', ')})`;
    const found = await rows.select<{ whole: unknown }>(
      `SELECT ${whole} whole FROM ?? HAVING whole LIKE ?`,
      [...own.map(({ name }) => name), table, `%@${SHOPPER_DOMAIN}%`],
    );
    const orders = new Set(found.flatMap((row) => String(row.whole).match(address) ?? []));
    for (const order of orders) emails.push({ order, table });
  }
  return emails;
}

function joined(books: ProviderBooks[]): ProviderBooks {
  return {
    payments: books.flatMap(({ payments }) => payments),
    charges: books.flatMap(({ charges }) => charges),
    holds: books.flatMap(({ holds }) => holds),
    refunds: books.flatMap(({ refunds }) => refunds),
    setups: books.flatMap(({ setups }) => setups),
    customers: books.flatMap(({ customers }) => customers),
    disputes: books.flatMap(({ disputes }) => disputes),
    transactions: books.flatMap(({ transactions }) => transactions),
  };
}
