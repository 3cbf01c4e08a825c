import { expect, test } from 'vitest';
import { HOUR_MS } from '#core';
import { DAY, startBooks } from './books.js';

test.each([
  ['no category', { reporting_category: null }, 'reporting_category'],
  ['an endless category', { reporting_category: 'x'.repeat(101) }, 'reporting_category'],
  ['a net that is off by one', { net: 4826 }, '4826'],
  ['no fee', { fee: null, net: 4825 }, 'fee'],
  ['no amount', { amount: null, net: 4825 }, 'amount'],
  ['an endless source', { source: `ch_${'x'.repeat(300)}` }, 'source'],
  ['a rate that is no number', { exchange_rate: 'high' }, 'exchange_rate'],
  ['a description that is no text', { description: 7 }, 'description'],
  ['the currency usdc', { currency: 'usdc' }, 'usdc'],
])('a row with %s is raised by its id, and the rest are read', async (_, changes, note) => {
  const books = await startBooks();
  await books.pay();
  const id = books.stripe.charges.create({ amount: 5000 }).balance_transaction as string;
  const { currency, net } = books.stripe.books.tamper({ id, changes }) as any;
  await books.pay();

  expect(await books.run()).toMatchObject({
    provider_rows: 3,
    matched: 2,
    differences: { unreadable: 1 },
  });
  const [exception] = await books.exceptions();
  expect(exception.theirs).toMatchObject({ id, note: expect.stringContaining(note) });
  const ledger = await books.ledger();
  expect(ledger[`provider_balance ${currency}`]).toBe(books.balanceAtStripe(currency));
  expect(ledger[`suspense ${currency}`]).toBe(-(net + 175));

  expect((await books.post(`exceptions/${exception.id}/check`)).body.status).toBe('open');
  await books.run('2026-03-09');
  expect(await books.exceptions()).toMatchObject([{ id: exception.id, status: 'open' }]);
});

test('a row with no currency is kept apart from every real one', async () => {
  const books = await startBooks();
  const { id } = books.stripe.books.adjust({ amount: 500 });
  books.stripe.books.tamper({ id, changes: { currency: null } });

  await books.run();

  expect(await books.exceptions('kind=unreadable')).toMatchObject([{ theirs: { id } }]);
  expect(await books.ledger()).toEqual({ 'provider_balance xxx': 500, 'suspense xxx': -500 });
});

test('an unreadable row of ours is raised once, and matches when Stripe mends it', async () => {
  const books = await startBooks();
  const payment = await books.pay({ amount: 10000 });
  books.stripe.books.tamper({ id: payment.row, changes: { net: 9679 } });
  books.system.advance(2 * HOUR_MS);

  expect((await books.run()).differences).toEqual({ unreadable: 1 });
  const [{ id, ours }] = await books.exceptions();
  expect(ours.id).toBe(payment.id);

  books.stripe.books.tamper({ id: payment.row, changes: { net: 9680 } });
  expect((await books.post(`exceptions/${id}/check`)).body.status).toBe('resolved');
  expect(Object.keys(await books.ledger()).join()).not.toMatch(/suspense|clearing/);
});

test('a four-letter currency shows in every report, export and command', async () => {
  const books = await startBooks();
  await books.pay();
  books.stripe.books.adjust({ amount: 1234, currency: 'usdc', reportingCategory: 'fee' });
  const run = await books.run();

  for (const path of [
    `days?from=${DAY}&to=${DAY}`,
    'periods/2026-03',
    'exceptions/summary',
    'exceptions?currency=usdc',
    `runs/${run.id}/rows`,
  ])
    expect(JSON.stringify(await books.get(path)), path).toContain('usdc');
  await books.get('overview');
  expect(await books.get('exports?month=2026-03')).toContain('usdc,12.34');
  expect(await books.get('exports?type=journal&month=2026-03')).toContain('suspense,usdc');
  const { code, stdout } = await books.system.command(['report', '--from', DAY, '--to', DAY]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/12\.34 usdc/i)]);
});

test('a row in usdc or with no category does not sink its file', async () => {
  const books = await startBooks();
  await books.pay();
  const csv = books.stripe.books.download({
    layout: 'balance_change',
    columns:
      'balance_transaction_id created_utc currency gross fee reporting_category source_id'.split(
        ' ',
      ),
  });

  const run = await books.upload(
    `${csv}txn_coin,${DAY} 12:00:00,usdc,5.00,0.10,charge,py_1\ntxn_blank,${DAY} 12:00:00,usd,5.00,0.00,,\n`,
  );

  expect(run).toMatchObject({ matched: 1, differences: { unreadable: 1, unknown_category: 1 } });
});
