import { expect, test } from 'vitest';
import { type Books, DAY, startBooks } from './books.js';

/** What stands in clearing, once its totals have been held to the ledger. */
async function standing(books: Books) {
  const view = await books.get('clearing');
  const inLedger = Object.entries(await books.ledger()).filter(([book]) => /clearing/.test(book));
  const sums = view.balances.map(({ currency, balance, ages, unitemised }: any) => {
    expect(unitemised).toBe(0);
    expect(ages.reduce((sum: number, { amount }: any) => sum + amount, 0)).toBe(balance);
    return [`provider_clearing ${currency}`, balance];
  });
  expect(Object.fromEntries(sums.filter(([, balance]: any) => balance !== 0))).toEqual(
    Object.fromEntries(inLedger),
  );
  return { ...view, items: view.oldest.map(({ kind, amount }: any) => `${kind} ${amount}`) };
}

test('clearing holds what Stripe has not confirmed, by currency and age', async () => {
  const books = await startBooks();
  const { stripe } = books;
  expect(await standing(books)).toMatchObject({ balances: [], oldest: [] });
  const sound = await books.pay({ amount: 10000 });
  await books.pay({ amount: 5000, currency: 'eur' });
  const missing = await books.pay({ amount: 3400 });
  const altered = await books.pay({ amount: 700 });
  await books.upload(stripe.books.download({ layout: 'balance_history' }));
  expect((await standing(books)).items).toHaveLength(4);
  stripe.books.erase({ id: missing.row });
  stripe.books.tamper({ id: altered.row, changes: { amount: 701, net: 651 } });
  books.goTo('2026-03-20T12:00:00Z');
  await books.run(DAY, '2026-03-19');
  await books.refund(sound, 1000);
  await books.pay({ amount: 900, currency: 'eur' });

  const view = await standing(books);

  expect(view.items).toEqual(['charge 3400', 'charge 700', 'refund -1000', 'charge 900']);
  expect(view.oldest[0]).toMatchObject({ payment_id: missing.id, currency: 'usd' });
  expect(view.balances).toMatchObject([
    { currency: 'eur', balance: 900, count: 1 },
    { currency: 'usd', balance: 3100, count: 3 },
  ]);
  expect(view.balances[1].ages).toEqual([
    { from_days: 0, until_days: 2, count: 1, amount: -1000 },
    { from_days: 2, until_days: 7, count: 0, amount: 0 },
    { from_days: 7, until_days: 30, count: 2, amount: 4100 },
    { from_days: 30, until_days: 90, count: 0, amount: 0 },
    { from_days: 90, until_days: null, count: 0, amount: 0 },
  ]);
  expect((await books.get('clearing?account=eu')).balances).toEqual([]);
});

test('failed refunds and each movement of a dispute stand until their own rows come', async () => {
  const books = await startBooks();
  const { stripe } = books;
  const payment = await books.pay({ amount: 10000 });
  const [booked, neverBooked] = [
    await books.refund(payment, 100),
    await books.refund(payment, 200),
  ];
  const disputed = await books.pay({ amount: 5000, currency: 'eur' });
  const { id } = stripe.disputes.open({ intent: disputed.provider_id });
  const failed = stripe.refunds.setStatus({ id: neverBooked.provider_id, status: 'failed' });
  for (const row of [failed.balance_transaction, failed.failure_balance_transaction]) {
    stripe.books.erase({ id: row as string });
  }
  await books.hearFromStripe();
  books.goTo('2026-03-11T12:00:00Z');
  await books.run();
  expect((await standing(books)).items).toEqual([]);

  stripe.refunds.setStatus({ id: booked.provider_id, status: 'failed' });
  stripe.disputes.win({ id });
  await books.hearFromStripe();

  expect((await standing(books)).items.sort()).toEqual([
    'dispute_reversal 5000',
    'refund_reversal 100',
  ]);
  await books.run('2026-03-11');
  expect((await standing(books)).items).toEqual([]);
});

test('a posting that is dated into a day that was run is found, and so is one of no payment', async () => {
  const books = await startBooks();
  books.goTo('2026-03-12T12:00:00Z');
  await books.run();
  await books.pay({ amount: 3400 });
  await books.system.sql('UPDATE postings SET posted_at = ?', [DAY]);

  expect((await standing(books)).items).toEqual(['charge 3400']);

  await books.system.sql(
    `INSERT INTO postings (source_id, kind, account, from_book, to_book, amount, currency, posted_at)
     VALUES ('trf_1', 'settlement', 'default', 'provider_clearing', 'provider_balance', 5, 'usd', ?)`,
    [DAY],
  );
  expect((await books.get('clearing')).balances).toMatchObject([{ balance: 3395, unitemised: -5 }]);
});
