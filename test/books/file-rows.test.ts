import { expect, test } from 'vitest';
import { HOUR_MS } from '#core';
import { DAY, startBooks } from './books.js';

test("a file's rows count toward no balance, chart or month until Stripe has confirmed them", async () => {
  const books = await startBooks();
  await books.pay({ amount: 10000 });
  const counted = async () => ({
    days: (await books.get(`days?from=${DAY}&to=${DAY}`)).data,
    month: (await books.get('periods/2026-03')).balances,
    fees: (await books.get('overview')).fees,
    lines: (await books.get('exports?month=2026-03')).trim().split('\n').length - 1,
    ledger: await books.ledger(),
  });
  const before = await counted();

  const run = await books.upload(books.stripe.books.download({ layout: 'balance_history' }));

  expect(run).toMatchObject({ status: 'clean', matched: 1, totals: [{ net: 9680 }] });
  expect(await counted()).toEqual(before);
  expect((await books.get(`runs/${run.id}/rows`)).data).toMatchObject([
    { row: { result: 'matched', booked_on: null } },
  ]);
  await books.run();
  expect(await counted()).toMatchObject({
    days: [{ net: 9680 }],
    month: [{ closing: 9680 }],
    lines: 1,
    ledger: { 'provider_balance usd': 9680 },
  });
});

test("a file's row never makes a duplicate of one that Stripe confirmed", async () => {
  const books = await startBooks();
  const payment = await books.pay();
  await books.run();
  const ledger = await books.ledger();
  const csv = books.stripe.books.download({ layout: 'balance_history' });

  const run = await books.upload(csv.replace(payment.row, 'txn_0').replace(' 12:00', ' 11:00'));

  expect(run.differences).toEqual({ duplicate: 1 });
  expect(await books.exceptions()).toMatchObject([{ theirs: { id: 'txn_0' } }]);
  expect(await books.ledger()).toEqual(ledger);
  books.system.advance(HOUR_MS);
  expect(await books.run()).toMatchObject({ status: 'clean' });
});
