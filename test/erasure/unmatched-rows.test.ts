import { expect, test, vi } from 'vitest';
import { Database } from '#db';
import { RowTags1799193600084 } from '../../libs/db/src/migrations/row-tags.migration.js';
import { startBooks } from '../books/books.js';
import type { System } from '../support/system.js';
import { columnsWith, erase, personal } from './planted.js';

const EMAIL = { email: 'quillon@example.com' };

/** The run does not see the payment, as when a restore had lost it. Then only its own id is left. */
async function withRowThatOnlyItsTagNames() {
  const books = await startBooks();
  await books.pay(personal('Quillon'));
  await books.system.sql("UPDATE payments SET account = 'elsewhere'");
  await books.run();
  await books.system.sql(
    "UPDATE payments SET account = 'default', provider_id = 'pi_other', charge_id = 'ch_other'",
  );
  expect(await books.system.sql('SELECT payment_id, description FROM statement_rows')).toEqual([
    { payment_id: null, description: 'Boots for Quillon' },
  ]);
  return books.system;
}

/** How many rows a query steps through in indexes. EXPLAIN only estimates that. */
function stepsOf(system: System, sql: string, values?: unknown[]) {
  return system.get(Database).withRunner(10_000, async (runner) => {
    const steps = async () => {
      const [{ Value }] = await runner.query<any>("SHOW SESSION STATUS LIKE 'Handler_read_next'");
      return Number(Value);
    };
    const before = await steps();
    await runner.query(sql, values);
    return (await steps()) - before;
  });
}

test('an unmatched row is erased if its metadata names the payment', async () => {
  const system = await withRowThatOnlyItsTagNames();

  await erase(system, EMAIL);

  expect(await columnsWith(system, 'Quillon')).toEqual([]);
});

test('so is one that was stored before its metadata was indexed', async () => {
  const system = await withRowThatOnlyItsTagNames();
  await system.sql("DELETE FROM statement_sources WHERE source_id LIKE 'pay%'");
  await system.get(Database).withRunner(10_000, (runner) => new RowTags1799193600084().up(runner));

  await erase(system, EMAIL);

  expect(await columnsWith(system, 'Quillon')).toEqual([]);
});

test('rows that 0.1.0 stored after the migration are erased once they are adopted', async () => {
  const books = await startBooks();
  const { system, stripe } = books;
  await books.pay(personal('Quillon'));
  const { id } = stripe.charges.create({ amount: 777, description: 'Hat for Quillon' });
  await books.run();
  await system.sql('UPDATE payments SET charge_id = ?', [id]);
  // 0.1.0 does not know this table.
  await system.sql('DELETE FROM statement_sources');

  await system.command(['migrate', '--adopt']);
  await erase(system, EMAIL);

  expect(await columnsWith(system, 'Quillon')).toEqual([]);
});

test("an unmatched row is found by its charge, without reading all of another system's", async () => {
  const books = await startBooks();
  const { system, stripe } = books;
  await books.pay(personal('Quillon'));
  const { id } = stripe.charges.create({ amount: 777, description: 'Hat for Quillon' });
  for (let other = 0; other < 200; other++)
    stripe.charges.create({ amount: 500, description: 'Subscription' });
  await books.run();
  await system.sql('UPDATE payments SET charge_id = ?', [id]);
  const query = vi.spyOn(system.get(Database), 'query');

  await erase(system, EMAIL);

  const reads = query.mock.calls.filter(([sql]) => sql.includes('statement_rows'));
  expect(reads).not.toEqual([]);
  for (const [sql, values] of reads) expect(await stepsOf(system, sql, values)).toBeLessThan(20);
  expect(await columnsWith(system, 'Quillon')).toEqual([]);
  expect(await columnsWith(system, 'Subscription')).toEqual(['statement_rows.description']);
});
