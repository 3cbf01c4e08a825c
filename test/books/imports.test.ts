import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS } from '#core';
import { BATCH_ROWS } from '../../libs/books/src/files/statement-file.js';
import { Books, DAY, startBooks } from './books.js';

/** Three payments of ours, two refunds and a dispute, beside another system's charge and a reserve. */
async function trade(books: Books) {
  const { stripe, system } = books;
  const payments = [
    await books.pay({ amount: 123456 }),
    await books.pay({ currency: 'eur' }),
    await books.pay(),
  ];
  await books.refund(payments[0], 700);
  await books.refund(payments[0], 700);
  stripe.disputes.open({ intent: payments[2].provider_id });
  await books.hearFromStripe();
  await system.api.pay({ payment_method: 'pm_card_chargeDeclined' });
  system.advance(HOUR_MS);
  stripe.charges.create({ amount: 5000 });
  stripe.books.reserve({ amount: 300 });
  return payments;
}

/** Finance on a replica that has no Stripe key. */
async function offline(books: Books) {
  const replica = await books.system.replica('api', { STRIPE_SECRET_KEY: undefined });
  return new Books(books.system, books.finance.at(replica.url));
}

const without = (csv: string, id: string) =>
  csv
    .split('\n')
    .filter((line) => !line.includes(id))
    .join('\n');

test('every layout matches, and overlapping files add nothing twice', async () => {
  const books = await offline(await startBooks());
  const { stripe } = books;
  await trade(books);
  const whole = {
    status: 'clean',
    provider_rows: 8,
    matched: 6,
    external: 1,
    totals: [{ net: books.balanceAtStripe() }],
  };

  const byIntent = stripe.books.download({
    layout: 'balance_change',
    timezone: 'Asia/Kolkata',
    extraColumns: ['payment_intent_id'],
  });
  expect(await books.upload(byIntent, 'timezone=Asia/Kolkata')).toMatchObject(whole);
  const history = stripe.books.download({ layout: 'balance_history', decimalSeparator: ',' });
  expect(await books.upload(history + history)).toMatchObject({
    ...whole,
    notes: expect.arrayContaining([expect.stringContaining('counted once: 8')]),
  });
  expect(await books.upload(stripe.books.download({ layout: 'payments' }))).toMatchObject({
    status: 'clean',
    provider_rows: 4,
    matched: 3,
    external: 1,
  });
  expect(await books.system.sql("SELECT id FROM statement_rows WHERE id LIKE 'txn%'")).toHaveLength(
    8,
  );

  books.system.advance(3 * DAY_MS);
  const payout = stripe.payouts.automatic({});
  books.system.advance(2 * DAY_MS);
  expect(
    await books.upload(stripe.books.download({ layout: 'payout_reconciliation' })),
  ).toMatchObject({
    status: 'clean',
    matched: 6,
    file: { layout: 'payout_reconciliation' },
    payouts: [{ id: payout.id, rows: 8, net: payout.amount }],
  });
  expect(await books.system.sql("SELECT id FROM exceptions WHERE status <> 'resolved'")).toEqual(
    [],
  );
});

test('a default download is incomplete alone, and matches once its rows are known', async () => {
  const online = await startBooks();
  const books = await offline(online);
  books.stripe.charges.create({ amount: 900, at: '2026-03-01T00:00:00Z' });
  await trade(books);
  const csv = books.stripe.books.download({ layout: 'balance_change' });

  expect(await books.upload(csv)).toMatchObject({
    status: 'incomplete',
    error: expect.stringContaining('source_id'),
    unidentified: 7,
    external: 1,
    differences: {},
  });
  expect(await online.upload(csv)).toMatchObject({ status: 'clean', matched: 6, external: 2 });
  expect(await books.upload(csv)).toMatchObject({ status: 'clean', matched: 6, external: 2 });
  expect(Object.keys(await books.ledger()).join()).not.toContain('suspense');
});

test('a file shows differences both ways, and Stripe has the last word', async () => {
  const books = await startBooks();
  const [edited, dropped] = await trade(books);
  books.stripe.charges.create({
    amount: 4200,
    metadata: { ...edited.charge.metadata, payonce_payment: 'pay_lost' },
  });
  const columns = [
    'balance_transaction_id',
    'created_utc',
    'currency',
    'gross',
    'fee',
    'reporting_category',
    'source_id',
  ];
  const extraColumns = [
    'customer_facing_amount',
    'customer_facing_currency',
    'payment_metadata[payonce_deployment]',
  ];
  await books.pay({ currency: 'eur' });
  const csv = books.stripe.books.download({ layout: 'balance_change', columns, extraColumns });
  const wrong = without(csv, dropped.row).replace('"1234.56"', '"1234.65"');

  expect((await books.upload(wrong)).differences).toEqual({
    amount: 1,
    missing_at_stripe: 1,
    missing_here: 1,
  });
  const [missing] = await books.exceptions('kind=missing_at_stripe');
  expect((await books.post(`exceptions/${missing.id}/check`)).body.status).toBe('resolved');
  expect((await books.upload(csv)).differences).toEqual({ missing_here: 1 });

  await books.run();
  expect((await books.upload(wrong)).differences).toEqual({ amount: 1, missing_here: 1 });
  expect((await books.ledger())['provider_balance usd']).toBe(books.balanceAtStripe());
});

test("a run against Stripe takes another account's file back out of the books", async () => {
  const books = await startBooks();
  books.stripe.account('eu').charges.create({ amount: 7000 });
  await books.upload(
    books.stripe
      .account('eu')
      .books.download({ layout: 'balance_change', extraColumns: ['source_id'] }),
  );
  // Only now, or the file would be known for another account's at once.
  await books.pay();
  books.system.advance(HOUR_MS);

  const run = await books.run(DAY);

  expect(run.notes.join()).toContain('taken out of the books: 1');
  expect((await books.ledger())['provider_balance usd']).toBe(books.balanceAtStripe());
});

test('a bad row at the end of a long file leaves nothing behind', async () => {
  const books = await startBooks();
  const rows = Array.from(
    { length: 2.5 * BATCH_ROWS },
    (_, n) => `txn_${n},2026-03-01 10:00:00,usd,10.00,0.59,9.41,charge`,
  );
  const header = 'balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category';

  const { status, body } = await books.send(
    [header, ...rows, 'txn_bad,2026-03-01 10:00:00,usd,ten,0.59,9.41,charge'].join('\n'),
  );

  expect([status, body.code, body.row, body.column]).toEqual([
    400,
    'file_refused',
    rows.length + 2,
    'gross',
  ]);
  for (const table of ['statement_runs', 'statement_batches', 'statement_rows', 'postings']) {
    expect(await books.system.sql(`SELECT 1 FROM ${table}`)).toEqual([]);
  }
  expect(await books.upload(header)).toMatchObject({
    status: 'incomplete',
    error: expect.stringContaining('no rows'),
  });
});

test('a balance change report that has all been paid out still shows what it lacks', async () => {
  const books = await startBooks();
  await books.pay();
  books.system.advance(HOUR_MS);
  const dropped = await books.pay();
  books.system.advance(HOUR_MS);
  await books.pay();
  books.system.advance(3 * DAY_MS);
  const payout = books.stripe.payouts.automatic({});
  const csv = books.stripe.books.download({
    layout: 'balance_change',
    extraColumns: ['source_id', 'automatic_payout_id'],
  });

  expect(await books.upload(without(csv, dropped.row))).toMatchObject({
    file: { layout: 'balance_change' },
    payouts: [{ id: payout.id, rows: 2 }],
    provider_rows: 2,
    differences: { missing_at_stripe: 1 },
  });
});

test('a refund whose source is given as its charge is matched', async () => {
  const books = await startBooks();
  const payment = await books.pay();
  await books.refund(payment, 700);
  await books.refund(payment, 200);
  const csv = books.stripe.books.download({ layout: 'balance_history' });
  const byCharge = csv.replace(/\bre_\w+/g, payment.charge.id);

  expect(byCharge).not.toBe(csv);
  expect(await books.upload(byCharge)).toMatchObject({ status: 'clean', matched: 3 });
});

test('a file sent to an account with no payments says so', async () => {
  const books = await startBooks();
  await books.pay();
  const csv = books.stripe.books.download({ layout: 'balance_history' });

  expect((await books.upload(csv, 'account=defualt')).notes).toContain(
    'We have no payment on the account defualt, so there is nothing to match.',
  );
  expect((await books.upload(csv)).notes.join()).not.toContain('nothing to match');
});
