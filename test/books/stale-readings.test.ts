import { expect, test } from 'vitest';
import { HOUR_MS, MINUTE_MS } from '#core';
import { RunsService } from '#books';
import { type Books, DAY, startBooks } from './books.js';
import { close } from './closing.js';

async function resume(books: Books, id: string) {
  await (
    await books.system.get(RunsService).resume(id)
  ).ended;
  return books.get(`runs/${id}`);
}

test('a resumed run does not put back figures that a later run has corrected', async () => {
  const books = await startBooks();
  const payment = await books.pay({ amount: 10000 });
  books.goTo('2026-03-11T03:00:00Z');
  await books.run();
  books.stripe.faults.add({ call: 'balance', kind: 'proxy_502', count: 3 });
  const broken = await books.run('2026-03-09', DAY);
  expect(broken.status).toBe('incomplete');
  books.stripe.books.tamper({ id: payment.row, changes: { fee: 770 } });
  books.system.advance(MINUTE_MS);
  await books.run();
  await books.accept((await books.exceptions())[0].id);

  const resumed = await resume(books, broken.id);

  expect([resumed.differences, (await books.ledger())['fees usd']]).toEqual([{}, 770]);
});

test('a row that came while the first run was broken off does not vanish into the opening', async () => {
  const books = await startBooks();
  await books.pay({ amount: 10000 });
  books.goTo('2026-04-01T03:00:00Z');
  books.stripe.faults.add({ call: 'balance', kind: 'proxy_502', count: 3 });
  const broken = await books.run('2026-03-01', '2026-03-31');
  const at = '2026-03-20T10:00:00Z';
  books.stripe.books.adjust({ amount: -5_000_000, reportingCategory: 'transfer', at });
  books.system.advance(HOUR_MS);

  const resumed = await resume(books, broken.id);

  expect(resumed.status).toBe('differences');
  expect(resumed.balance.currencies).toMatchObject([{ opening: 0, gap: -5_000_000 }]);
});

test('an opening that was read over stale rows is put right when their days are run again', async () => {
  const books = await startBooks();
  await books.pay({ amount: 10000 });
  books.goTo('2026-03-11T03:00:00Z');
  await books.run('2026-03-01', DAY);
  // As version 0.1.0 leaves them: complete runs, and no opening.
  await books.system.sql('DELETE FROM opening_balances');
  await books.system.sql('UPDATE statement_runs SET proved_from = NULL, proved_until = NULL');
  books.stripe.books.adjust({ amount: -900, reportingCategory: 'fee', at: `${DAY}T13:00:00Z` });
  books.goTo('2026-03-12T03:00:00Z');
  await books.run('2026-03-11');

  const again = await books.run('2026-03-01', '2026-03-11');

  expect(again.balance?.currencies).toMatchObject([{ opening: 0, gap: 0 }]);
});

test.each([
  ['one price', () => 1000],
  ['many prices', (count: number) => 1000 + 137 * count],
])('late booking on a busy account with %s is no gap', async (_, price) => {
  const books = await startBooks();
  const { stripe } = books;
  await books.pay({ amount: 10000 });
  books.goTo('2026-03-11T03:00:00Z');
  await books.run();
  for (let count = 0; count < 120; count++)
    stripe.charges.create({ amount: 1000, at: '2026-03-11T02:50:00Z' });
  let count = 0;
  // While each reading is under way, Stripe books a charge that was made half an hour ago.
  const interfere = () => {
    const gate = stripe.hold({ call: 'balance', at: 'request' });
    void gate.reached.then(() => {
      stripe.charges.create({ amount: price(count++), at: '2026-03-11T02:30:00Z' });
      interfere();
      gate.release();
    });
  };
  interfere();

  const { status, differences, error } = await books.run();

  expect({ status, differences, error }).toEqual({ status: 'clean', differences: {}, error: null });
});

test('a gap that the books no longer have cannot be accepted into a month', async () => {
  const books = await startBooks();
  await books.pay({ amount: 10000 });
  const { id } = books.stripe.books.adjust({ amount: -7000, reportingCategory: 'transfer' });
  books.goTo('2026-03-31T03:00:00Z');
  await books.run('2026-03-01', '2026-03-30');
  books.stripe.books.erase({ id });
  books.goTo('2026-04-01T03:00:00Z');
  await books.run('2026-03-31');
  const [[gap], [row]] = [
    await books.exceptions('kind=balance'),
    await books.exceptions('kind=other_activity'),
  ];
  // Takes the row out of the books, which ends the gap.
  await books.post(`exceptions/${row.id}/check`);

  const refused = await books.accept(gap.id, { sha256: gap.sha256 });
  await books.post(`exceptions/${gap.id}/check`);

  expect(refused).toMatchObject({ status: 409, body: { code: 'changed_since_seen' } });
  expect((await close(books, '2026-03')).body).toMatchObject({
    verdict: { status: 'clean' },
    balances: [{ closing: books.balanceAtStripe() }],
  });
});
