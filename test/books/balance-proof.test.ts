import { expect, test } from 'vitest';
import { type Books, DAY, startBooks } from './books.js';

const NEXT_DAY = '2026-03-11';
const LONG_AGO = '2024-03-01T10:00:00Z';

/** Two days of a shop whose Stripe account is older than payonce. The first has been run. */
async function twoDays() {
  const books = await startBooks();
  const old = books.stripe.charges.create({ amount: 5000, at: LONG_AGO });
  await books.pay({ amount: 10000 });
  const elsewhere = books.stripe.charges.create({ amount: 2000 });
  books.goTo(`${NEXT_DAY}T03:00:00Z`);
  await books.pay({ amount: 3000 });
  const first = await books.run('2026-03-01', DAY);
  books.goTo('2026-03-12T03:00:00Z');
  return { books, first, old, elsewhere };
}

const dayOf = async (books: Books, day: string) =>
  (await books.get('overview')).checks.find((check: any) => check.day === day);

test("a run proves that opening + rows is Stripe's balance, less the rows since", async () => {
  const { books, first } = await twoDays();

  expect(first).toMatchObject({
    status: 'clean',
    balance: {
      from: '2026-03-01',
      to: DAY,
      currencies: [{ currency: 'usd', opening: 4825, rows: 11592, provider: 16417, gap: 0 }],
    },
  });
  books.stripe.calls.clear();
  expect((await books.run(NEXT_DAY)).balance?.currencies).toMatchObject([
    { opening: 4825, provider: books.balanceAtStripe(), gap: 0 },
  ]);
  expect(books.stripe.calls.count({})).toBeLessThanOrEqual(5);
});

test('the first month opens with what Stripe held, and cannot close before that is known', async () => {
  const books = await startBooks();
  books.stripe.charges.create({ amount: 5000, at: LONG_AGO });
  await books.pay({ amount: 10000 });
  books.goTo('2026-04-02T00:00:00Z');
  books.stripe.faults.add({ call: 'balance', kind: 'proxy_502', count: 3 });
  expect(await books.run('2026-03-01', '2026-03-31')).toMatchObject({ status: 'incomplete' });
  expect((await books.post('periods/2026-03/close')).status).toBe(409);

  await books.run('2026-03-01', '2026-03-31');

  expect((await books.post('periods/2026-03/close')).body).toMatchObject({
    opening_source: 'provider',
    balances: [{ opening: 4825, closing: books.balanceAtStripe() }],
  });
});

test('a row that leaves an earlier day is a gap, which ends when that day is run again', async () => {
  const { books, elsewhere } = await twoDays();
  books.stripe.books.erase({ id: elsewhere.balance_transaction as string });

  expect(await books.run(NEXT_DAY)).toMatchObject({ differences: { balance: 1 } });

  const [gap] = await books.exceptions();
  expect(gap).toMatchObject({ kind: 'balance', at_stake: 1912, day: NEXT_DAY });
  books.goTo('2026-03-13T03:00:00Z');
  await books.run('2026-03-12');
  expect(await books.exceptions()).toMatchObject([{ id: gap.id, day: NEXT_DAY }]);
  expect(await dayOf(books, '2026-03-12')).toMatchObject({ status: 'differences' });

  expect((await books.run(DAY)).differences).toEqual({ changed: 1 });
  expect(await books.get(`exceptions/${gap.id}`)).toMatchObject({ status: 'resolved' });
});

test('a gap that no row explains outlasts a rerun, stops the close, and is booked when accepted', async () => {
  const { books, old } = await twoDays();
  books.stripe.books.tamper({ id: old.balance_transaction as string, changes: { amount: 5050 } });
  books.goTo('2026-04-02T03:00:00Z');

  expect((await books.run('2026-03-01', '2026-04-01')).differences).toEqual({ balance: 1 });

  const [{ id }] = await books.exceptions();
  expect((await books.post(`exceptions/${id}/check`)).body.status).toBe('open');
  expect((await books.post('periods/2026-03/close')).body.detail).toContain(id);
  await books.post(`exceptions/${id}/accept`, { reason: 'Stripe corrected it', book: 'fees' });
  expect(await books.run('2026-03-01', '2026-04-01')).toMatchObject({
    status: 'clean',
    accepted: 1,
    balance: { currencies: [{ gap: 0 }] },
  });
  expect((await books.post('periods/2026-03/close')).status).toBe(200);
  expect(await books.get('periods/2026-04')).toMatchObject({
    balances: [{ closing: books.balanceAtStripe() }],
    journal: [{ memo: 'balance_correction', credit: 'fees', amount: 50 }],
  });
});

test('a month that was closed on a wrong opening stays, and its gap is raised in the open month', async () => {
  const { books } = await twoDays();
  books.goTo('2026-04-01T03:00:00Z');
  await books.run(NEXT_DAY, '2026-03-31');
  // As version 0.1.0 did, which did not ask Stripe.
  await books.system.sql("UPDATE opening_balances SET balances = '{}'");
  const { body: march } = await books.post('periods/2026-03/close');

  expect((await books.run('2026-03-31')).differences).toEqual({ balance: 1 });

  const [gap] = await books.exceptions();
  expect(gap).toMatchObject({ at_stake: 4825, day: '2026-04-01' });
  await books.post(`exceptions/${gap.id}/accept`, { reason: 'From before payonce' });
  expect(await books.run('2026-03-31')).toMatchObject({ status: 'clean' });
  expect(await books.get('periods/2026-03')).toEqual(march);
  expect((await books.get('periods/2026-04')).balances).toMatchObject([
    { closing: books.balanceAtStripe(), suspense: 4825 },
  ]);
});

test.each(['first', 'later'])(
  'money that moves during every read is no gap in a %s run',
  async (which) => {
    const books = await startBooks();
    const { stripe } = books;
    await books.pay({ amount: 10000 });
    books.goTo(`${NEXT_DAY}T03:00:00Z`);
    if (which === 'later') await books.run();
    let amount = 1000;
    // Each read of the balance meets a new charge on its way there, and another on its way back.
    const interfere = (at: 'request' | 'reply') => {
      const gate = stripe.hold({ call: 'balance', at });
      void gate.reached.then(() => {
        stripe.charges.create({ amount: (amount += 137) });
        interfere(at);
        gate.release();
      });
    };
    interfere('request');
    interfere('reply');

    const run = await books.run();

    expect(amount).toBeGreaterThan(1000);
    expect(run).toMatchObject({
      status: 'clean',
      balance: { currencies: [{ opening: 0, provider: 9680, gap: 0 }] },
    });
  },
);

test('days that are run out of order, or apart, join into one proof', async () => {
  const books = await startBooks();
  for (const day of ['02', '04', '06'])
    books.stripe.charges.create({ amount: 1000, at: `2026-03-${day}T10:00:00Z` });

  const opening = async (from: string, to: string) =>
    (await books.run(`2026-03-${from}`, `2026-03-${to}`)).balance?.currencies[0];

  expect(await opening('06', '07')).toMatchObject({ opening: 1882, gap: 0 });
  expect(await opening('02', '02')).toMatchObject({ opening: 0, gap: 0 });
  expect(await opening('03', '05')).toMatchObject({ opening: 0, rows: 2823, gap: 0 });
});

test("the reserve's own balance is not taken for a gap", async () => {
  const { books } = await twoDays();
  const { stripe } = books;
  const hold = { type: 'reserve_hold', reportingCategory: 'risk_reserved_funds' };
  const at = `${NEXT_DAY}T10:00:00Z`;
  stripe.books.adjust({ ...hold, amount: -700, at });
  const { id } = stripe.books.adjust({ ...hold, amount: 700, at });
  stripe.books.tamper({ id, changes: { balance_type: 'risk_reserved' } });

  expect(await books.run(NEXT_DAY)).toMatchObject({ status: 'clean', classified: 1 });
});
