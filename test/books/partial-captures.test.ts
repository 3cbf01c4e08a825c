import { expect, test } from 'vitest';
import { DAY_MS } from '#core';
import { Books, DAY, startBooks } from './books.js';

const NEXT_DAY = '2026-03-11';

/** 6000 of 10000 captured, in two rows as older API versions book it. */
async function capture(
  books: Books,
  { currency = 'usd', at }: { currency?: string; at?: string } = {},
) {
  const { api } = books.system;
  const { body } = await api.pay({ amount: 10000, currency, capture_method: 'manual' });
  await api.post(`/payments/${body.id}/capture`, { amount: 6000 });
  const [charge] = books.stripe.charges.list({ intent: body.provider_id });
  const reversal = books.stripe.books.bookWholeHold({ charge: charge!.id, at });
  return { ...body, charge: charge!, reversal };
}

async function offline(books: Books) {
  const replica = await books.system.replica('api', { STRIPE_SECRET_KEY: undefined });
  return new Books(books.system, books.finance.at(replica.url));
}

test.each([
  ['usd', [DAY, NEXT_DAY]],
  ['usd', [NEXT_DAY, DAY]],
  ['eur', [DAY, NEXT_DAY]],
])('a hold in %s and its reversal are a sale of what was captured: %s', async (currency, days) => {
  const books = await startBooks();
  await capture(books, { currency, at: `${NEXT_DAY}T00:00:01Z` });
  books.system.advance(3 * DAY_MS);

  for (const day of days)
    expect(await books.run(day)).toMatchObject({ status: 'clean', matched: 1 });

  const ledger = await books.ledger();
  expect(ledger[`sales ${currency}`]).toBe(-6000);
  expect(Object.keys(ledger).join()).not.toMatch(/clearing|suspense|external|refunds|exchange/);
  expect(ledger['provider_balance usd']).toBe(books.balanceAtStripe());
  const { journal } = await books.get('periods/2026-03');
  const sales = journal.reduce(
    (sum: number, { debit, credit, amount }: any) =>
      sum + (credit === 'sales' ? amount : debit === 'sales' ? -amount : 0),
    0,
  );
  expect(sales).toBe(books.balanceAtStripe() + ledger['fees usd']);
});

test('a refund of a converted partial capture is valued at the rate of the hold', async () => {
  const books = await startBooks();
  await books.refund(await capture(books, { currency: 'eur' }), 1000);

  expect(await books.run()).toMatchObject({
    matched: 3,
    exchange_differences: [{ currency: 'usd', amount: 0 }],
  });
});

test.each([
  ['an itemized report with sources', { layout: 'balance_change', extraColumns: ['source_id'] }],
  ['one with intents', { layout: 'balance_change', extraColumns: ['payment_intent_id'] }],
  ['the balance history, which calls it a refund', { layout: 'balance_history' }],
  ["a payout's page", { layout: 'payout_page' }],
  ['a payments export, which has the hold alone', { layout: 'payments' }],
] as const)('it matches in %s, with no key', async (_, download) => {
  const books = await offline(await startBooks());
  await capture(books);
  books.system.advance(3 * DAY_MS);
  books.stripe.payouts.automatic({});
  const csv = books.stripe.books.download({ ...download, until: `${NEXT_DAY}T00:00:00Z` } as any);

  for (let n = 0; n < 2; n++) {
    const run = await books.upload(csv, 'timezone=UTC');
    expect(run).toMatchObject({ matched: download.layout === 'payments' ? 1 : 2, unmatched: 0 });
  }
  expect(await books.system.sql('SELECT id FROM exceptions')).toEqual([]);
});

test('a file that ends before the reversal has Stripe asked for it', async () => {
  const books = await startBooks();
  await capture(books, { at: `${NEXT_DAY}T00:00:01Z` });
  const until = `${NEXT_DAY}T00:00:00Z`;

  expect(
    await books.upload(books.stripe.books.download({ layout: 'balance_history', until })),
  ).toMatchObject({ matched: 1, unmatched: 0 });
  expect(await books.exceptions('status=open')).toEqual([]);
});

test.each([
  ['is gone', (books: Books, id: string) => books.stripe.books.erase({ id }), 4000],
  [
    'is for too little',
    (books: Books, id: string) => books.stripe.books.tamper({ id, changes: { amount: -3999 } }),
    1,
  ],
])('a hold whose reversal %s is an exception', async (_, spoil, atStake) => {
  const books = await startBooks();
  spoil(books, (await capture(books)).reversal.id);

  await books.run();

  expect(await books.exceptions()).toMatchObject([{ kind: 'amount', at_stake: atStake }]);
});

test('a reversal beside a charge of only what was captured is an exception', async () => {
  const books = await startBooks();
  const { charge, reversal } = await capture(books);
  books.stripe.books.tamper({ id: charge.balance_transaction, changes: { amount: 6000 } });

  await books.run();

  expect(await books.exceptions()).toMatchObject([{ at_stake: 4000, theirs: { id: reversal.id } }]);
});
