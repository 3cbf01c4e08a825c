import { expect, test } from 'vitest';
import { DAY_MS, MINUTE_MS } from '#core';
import { Books } from '../books/books.js';
import { backUp } from '../support/backup.js';
import { startSystem } from '../support/system.js';

async function start() {
  const system = await startSystem({ role: 'api' });
  return new Books(system, await system.apiFor({ role: 'finance', name: 'Finance' }));
}

async function hold({ system }: Books) {
  return (await system.api.pay({ amount: 10000, capture_method: 'manual' })).body;
}

/** Captures 6000 outside payonce on an API version that also makes a Refund of the other 4000. */
function captureAsOfOld({ stripe }: Books, { provider_id: id }: { provider_id: string }) {
  stripe.intents.capture({ id, amount: 6000 });
  return stripe.books.bookWholeHold({ charge: stripe.charges.list({ intent: id })[0]!.id });
}

async function read({ system }: Books, { id }: { id: string }) {
  const refunds = await system.sql('SELECT amount, provider_id FROM refunds ORDER BY amount');
  return { ...(await system.api.get(`/payments/${id}`)).body, refunds };
}

const UNREFUNDED = { amount_captured: 6000, amount_refunded: 0, amount_refundable: 6000 };

test('the rest of an old partial capture is no refund, and the books are clean', async () => {
  const books = await start();
  const day = books.system.clock.now().toISOString().slice(0, 10);
  const payment = await hold(books);
  captureAsOfOld(books, payment);

  await books.hearFromStripe();

  expect(await read(books, payment)).toMatchObject({ ...UNREFUNDED, refunds: [] });
  books.system.advance(3 * DAY_MS);
  const yesterday = new Date(+books.system.clock.now() - DAY_MS).toISOString().slice(0, 10);
  expect(await books.run(day, yesterday)).toMatchObject({ status: 'clean', matched: 2 });
  expect((await books.get('clearing')).balances).toEqual([]);
});

test('a Dashboard refund of the same amount beside it is a refund', async () => {
  const books = await start();
  const payment = await hold(books);
  captureAsOfOld(books, payment);
  const { id } = books.stripe.refunds.create({ intent: payment.provider_id, amount: 4000 });

  await books.hearFromStripe();

  expect(await read(books, payment)).toMatchObject({
    amount_refunded: 4000,
    refunds: [{ amount: 4000, provider_id: id }],
  });
});

test('a recovery after a restore does not take it for a refund', async () => {
  const books = await start();
  await books.pay();
  const { restore } = await backUp(books.system);
  const payment = await hold(books);
  captureAsOfOld(books, payment);
  await restore();

  await books.hearFromStripe();

  expect(await read(books, payment)).toMatchObject({ ...UNREFUNDED, refunds: [] });
  expect(await books.system.sql('SELECT summary FROM recoveries')).toEqual([
    { summary: expect.stringMatching(/1 payments and 0 refunds\.$/) },
  ]);
});

test.each<[string, (books: Books, refundId: string) => () => unknown]>([
  [
    'Stripe will not say what it is',
    ({ stripe }) => {
      stripe.faults.add({ call: 'retrieve_refund', kind: 'forbidden', count: 'always' });
      return () => stripe.faults.clear({});
    },
  ],
  [
    'Stripe has not booked it',
    ({ stripe }, id) => {
      const [row] = stripe.books.transactions({ source: id });
      stripe.books.tamper({ id, changes: { balance_transaction: null } });
      return () => stripe.books.tamper({ id, changes: { balance_transaction: row!.id } });
    },
  ],
])('while %s, a refund of the rest waits and holds up no other', async (_, hide) => {
  const books = await start();
  const payment = await hold(books);
  const intent = payment.provider_id;
  books.stripe.intents.capture({ id: intent, amount: 6000 });
  const reveal = hide(books, books.stripe.refunds.create({ intent, amount: 4000 }).id);
  books.stripe.refunds.create({ intent, amount: 500 });

  await books.hearFromStripe();
  expect(await read(books, payment)).toMatchObject({ amount_refunded: 500 });

  reveal();
  await books.system.reconcile(10 * MINUTE_MS);
  expect(await read(books, payment)).toMatchObject({ amount_refunded: 4500 });
});

test('other refunds cost no second look', async () => {
  const books = await start();
  const [whole, part] = [await books.pay({ amount: 10000 }), await hold(books)];
  await books.system.api.post(`/payments/${part.id}/capture`, { amount: 6000 });
  await books.refund(part, 4000);
  books.stripe.refunds.create({ intent: part.provider_id, amount: 500 });
  books.stripe.refunds.create({ intent: whole.provider_id, amount: 4000 });

  await books.hearFromStripe();

  expect((await read(books, part)).refunds).toHaveLength(3);
  expect(books.stripe.calls.count({ call: 'retrieve_refund' })).toBe(0);
});
