import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { HOUR_MS } from '#core';
import { defaultBookOf, SHOPPER_CATEGORIES } from '../../libs/books/src/rows/categories.js';
import { categoryOfType } from '../../libs/providers/src/stripe/stripe-categories.js';
import { startBooks } from './books.js';

test('every type of balance transaction in the SDK has a category that we know', () => {
  const declarations = readFileSync(
    new URL('../../node_modules/stripe/cjs/resources/BalanceTransactions.d.ts', import.meta.url),
    'utf8',
  );
  const types = /\btype Type =([^;]+);/.exec(declarations)![1]!.match(/(?<=')\w+(?=')/g)!;

  expect(types).toContain('payout_failure');
  expect(
    types.filter((type) => {
      const category = categoryOfType({ type, sourceId: null, gross: -100, description: '' });
      return !SHOPPER_CATEGORIES.has(category) && !defaultBookOf({ account: 'default', category });
    }),
  ).toEqual([]);
});

test('a chargeback whose source is given as its charge is matched to the dispute', async () => {
  const books = await startBooks();
  const payment = await books.pay({ amount: 10000 });
  const { id } = books.stripe.disputes.open({ intent: payment.provider_id, amount: 4000 });
  books.stripe.disputes.win({ id });
  await books.hearFromStripe();
  const csv = books.stripe.books.download({ layout: 'balance_history' });

  const run = await books.upload(csv.replaceAll(id, payment.charge.id));

  expect(run).toMatchObject({ matched: 3, differences: {} });
  const rows = (await books.get(`runs/${run.id}/rows`)).data.map(({ row }: any) => row);
  expect(rows.slice(0, 2)).toMatchObject([
    { category: 'dispute_reversal', record_id: id },
    { category: 'dispute', record_id: id },
  ]);
});

test.each(['refund', 'charge'])(
  'a positive payment_refund that names its %s is the reversal of the refund that failed',
  async (source) => {
    const books = await startBooks();
    const payment = await books.pay({ amount: 10000 });
    const failed = await books.refund(payment, 4000);
    books.system.advance(HOUR_MS);
    await books.refund(payment, 4000);
    books.stripe.refunds.setStatus({ id: failed.provider_id, status: 'failed' });
    await books.hearFromStripe();
    const csv = books.stripe.books
      .download({ layout: 'balance_history' })
      .replace(/,refund(_failure)?,/g, ',payment_refund,');

    const run = await books.upload(
      source === 'charge' ? csv.replace(/\bre_\w+/g, payment.charge.id) : csv,
    );

    expect(run).toMatchObject({ matched: 4, differences: {} });
    expect((await books.get(`runs/${run.id}/rows`)).data[0].row).toMatchObject({
      category: 'refund_failure',
      record_id: failed.id,
    });
  },
);
