import { expect, test } from 'vitest';
import { MINUTE_MS } from '#core';
import { startBooks } from './books.js';

test.each(['other_adjustment', 'transfer', 'unreconciled_customer_funds'])(
  'a debit of 50,000.00 as %s is raised, and held in suspense',
  async (reportingCategory) => {
    const books = await startBooks();
    books.stripe.books.adjust({ amount: -5_000_000, reportingCategory });

    expect((await books.run()).differences).toEqual({ other_activity: 1 });
    expect((await books.ledger())['suspense usd']).toBe(5_000_000);
  },
);

test('a rule accepts a category from now on, up to its amount, until it is revoked', async () => {
  const books = await startBooks();
  const transfer = async (amount: number, currency = 'usd') => {
    books.system.advance(MINUTE_MS);
    const { id } = books.stripe.books.adjust({ amount, currency, reportingCategory: 'transfer' });
    const run = await books.run();
    const rows = (await books.get(`runs/${run.id}/rows`)).data;
    return rows.find((row: any) => row.transaction_id === id).row;
  };
  await transfer(-100);
  const terms = { category: 'transfer', currency: 'usd', max_amount: 5000, reason: 'Contract 7' };
  const { status, body: rule } = await books.post('rules', { ...terms, name: 'Sellers' });

  expect([status, rule.created_by]).toEqual([201, 'Ada']);
  expect(await transfer(-5000)).toMatchObject({ book: 'other_activity', rule_id: rule.id });
  expect(await transfer(-5001)).toMatchObject({ book: 'suspense', rule_id: null });
  expect(await transfer(-10, 'eur')).toMatchObject({ book: 'suspense' });
  await books.post(`rules/${rule.id}/revoke`);
  expect(await transfer(-200)).toMatchObject({ book: 'suspense' });

  expect(await books.run()).toMatchObject({
    differences: { other_activity: 4 },
    notes: expect.arrayContaining([expect.stringMatching(/rule.*: 1/)]),
  });
  expect((await books.ledger())['other_activity usd']).toBe(5000);
  expect((await books.get('rules')).data).toMatchObject([{ name: 'Sellers', revoked_by: 'Ada' }]);
  const forCharges = await books.post('rules', { ...terms, name: 'All', category: 'charge' });
  expect([forCharges.status, forCharges.body.detail]).toEqual([
    400,
    expect.stringContaining('charge'),
  ]);
});

test('an action is refused when the exception is no longer what was seen', async () => {
  const books = await startBooks();
  const payment = await books.pay({ amount: 800_000 });
  books.stripe.books.tamper({ id: payment.row, changes: { amount: 799_223 } });
  await books.run();
  const [seen] = await books.exceptions();
  books.stripe.books.tamper({ id: payment.row, changes: { amount: 23_000 } });
  await books.run();

  const { id, sha256 } = seen;
  const replies = [
    await books.post(`exceptions/${id}/accept`, { reason: 'Small', sha256 }),
    await books.post('exceptions/accept', {
      ids: [id],
      reason: 'Small',
      sha256s: { [id]: sha256 },
    }),
  ];

  for (const { status, body } of replies) {
    expect([status, body.code]).toEqual([409, 'changed_since_seen']);
    expect(body.detail).toContain('7770.00 USD');
  }
  const [now] = await books.exceptions();
  const accepted = await books.post(`exceptions/${id}/accept`, {
    reason: 'Ok',
    sha256: now.sha256,
  });
  expect(accepted.body.status).toBe('accepted');
});

test('accepting names the book, now or later, and that empties suspense and clearing', async () => {
  const books = await startBooks();
  const payment = await books.pay({ amount: 5000 });
  books.stripe.books.tamper({ id: payment.row, changes: { amount: 4900 } });
  books.stripe.books.adjust({ amount: -31, reportingCategory: 'moon_levy' });
  await books.run();
  const [[short], [levy]] = [
    await books.exceptions('kind=amount'),
    await books.exceptions('kind=unknown_category'),
  ];

  await books.post(`exceptions/${short.id}/accept`, { reason: 'A discount', book: 'sales' });
  await books.post(`exceptions/${levy.id}/accept`, { reason: 'A levy' });
  const { body } = await books.post(`exceptions/${levy.id}/book`, { reason: 'Tax', book: 'fees' });

  expect(body.trail.at(-1)).toMatchObject({ action: 'booked', detail: 'In fees. Tax' });
  expect(await books.run()).toMatchObject({ status: 'clean', accepted: 2 });
  expect(await books.ledger()).toEqual({
    'sales usd': -4900,
    'fees usd': 206,
    'provider_balance usd': 4694,
  });
  expect((await books.get('periods/2026-03')).balances).toMatchObject([{ suspense: 0 }]);
  expect((await books.get('clearing')).balances).toEqual([]);

  books.stripe.books.tamper({ id: payment.row, changes: { amount: 100 } });
  await books.run();
  expect(await books.ledger()).toMatchObject({
    'sales usd': -5000,
    'provider_clearing usd': 5000,
    'suspense usd': -100,
  });
});

test('a book cannot be named where there is no row to put in it', async () => {
  const books = await startBooks();
  books.stripe.books.erase({ id: (await books.pay()).row });
  books.system.advance(120 * MINUTE_MS);
  await books.run();
  const [{ id }] = await books.exceptions();

  const { status } = await books.post(`exceptions/${id}/accept`, { reason: 'Lost', book: 'sales' });

  expect(status).toBe(409);
  expect(await books.exceptions()).toHaveLength(1);
});

test('a link of unlike amounts is shown first, does not pass for resolved, and can be undone', async () => {
  const books = await startBooks();
  const payment = await books.pay({ amount: 3400 });
  books.stripe.books.erase({ id: payment.row });
  const to = books.stripe.charges.create({ amount: 42_000 }).balance_transaction;
  books.system.advance(120 * MINUTE_MS);
  await books.run();
  const [{ id }] = await books.exceptions();
  const ledger = await books.ledger();
  const link = (sha256?: string) =>
    books.post(`exceptions/${id}/link`, { to, reason: 'Same', sha256 });

  const blind = await link();
  const preview = await books.get(`exceptions/${id}/link?to=${String(to)}`);

  expect([blind.status, blind.body.detail]).toEqual([409, expect.stringContaining('420.00 USD')]);
  expect(preview).toMatchObject({
    ours: { amount: 3400 },
    theirs: { amount: 42_000 },
    agrees: false,
  });
  expect((await link('0'.repeat(64))).body.code).toBe('changed_since_seen');
  const { body: linked } = await link(preview.sha256);
  const [amount] = await books.exceptions();
  expect(linked).toMatchObject({
    actions: ['unlink'],
    link: { row_id: to, record_id: payment.id, open_exception_id: amount.id },
  });

  const { body } = await books.post(`exceptions/${id}/unlink`, { reason: 'Not ours' });

  expect(body).toMatchObject({ status: 'open', link: null });
  expect(body.trail.slice(-2)).toMatchObject([{ action: 'unlinked' }, { action: 'reopened' }]);
  expect(await books.exceptions()).toMatchObject([{ id }]);
  expect(await books.ledger()).toEqual(ledger);
});
