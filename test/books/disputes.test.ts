import { expect, test } from 'vitest';
import { type Books, DAY, startBooks } from './books.js';
import { clearing, disputesOf, eventsOf, postingsOf } from './disputes.js';

/** A payment of 10000 with a chargeback that we have heard of. */
async function disputed(books: Books, amount?: number) {
  const payment = await books.pay({ amount: 10000 });
  const { id } = books.stripe.disputes.open({ intent: payment.provider_id, amount });
  await books.hearFromStripe();
  return { payment, id };
}

async function settlingInCad() {
  const books = await startBooks();
  const rate = (usd: number) =>
    books.stripe.books.configure({ settlementCurrency: 'cad', exchangeRates: { usd } });
  rate(1.35);
  return { books, rate };
}

async function expectClean(books: Books, matched: number) {
  expect(await books.run()).toMatchObject({ status: 'clean', matched });
  expect(await books.exceptions()).toEqual([]);
  expect(await clearing(books)).toEqual([]);
}

test.each([
  [120, 9880, 'dispute_reversal 120'],
  [-120, 10120, 'dispute 120'],
])('a lost dispute with a further row of %i has lost %i', async (amount, lost, posting) => {
  const books = await startBooks();
  const { payment, id } = await disputed(books);
  books.stripe.disputes.lose({ id });
  books.stripe.disputes.adjust({ id, amount });
  await books.hearFromStripe();

  expect(await postingsOf(books, payment)).toEqual(['dispute 10000', posting].sort());
  expect(await disputesOf(books, payment)).toMatchObject([
    { status: 'lost', amount: 10000, amount_lost: lost, funds_reinstated: false },
  ]);
  await expectClean(books, 3);
  expect((await books.ledger())['disputes usd']).toBe(lost);
});

test('equal rows are each posted once, however often we hear of them', async () => {
  const books = await startBooks();
  const { payment, id } = await disputed(books);
  for (const amount of [-120, -120, 50, 50]) books.stripe.disputes.adjust({ id, amount });
  await books.hearFromStripe();
  await books.system.sql('DELETE FROM provider_events');
  await books.hearFromStripe();

  expect(await postingsOf(books, payment)).toHaveLength(5);
  expect(await disputesOf(books, payment)).toMatchObject([{ amount_lost: 10140 }]);
  expect(await eventsOf(books, payment)).toEqual(['dispute.created', 'dispute.updated']);
  await expectClean(books, 6);
});

test('a row that comes with no event is recorded by the run', async () => {
  const books = await startBooks();
  const { payment, id } = await disputed(books);
  books.stripe.disputes.adjust({ id, amount: 120 });

  expect((await books.run()).status).toBe('clean');
  expect(await disputesOf(books, payment)).toMatchObject([{ amount_lost: 9880 }]);
  await expectClean(books, 3);
});

test('the refunded part of a lost dispute comes back', async () => {
  const books = await startBooks();
  const payment = await books.pay({ amount: 10000 });
  await books.refund(payment, 3000);
  const { id } = books.stripe.disputes.open({ intent: payment.provider_id });
  books.stripe.disputes.lose({ id, returned: 3000 });
  await books.hearFromStripe();

  expect(await disputesOf(books, payment)).toMatchObject([
    { status: 'lost', amount_lost: 7000, funds_withdrawn: true, funds_reinstated: false },
  ]);
  await expectClean(books, 4);
});

test('an appeal opens a lost dispute again, and winning it returns the money', async () => {
  const books = await startBooks();
  const { disputes } = books.stripe;
  const { payment, id } = await disputed(books);
  disputes.lose({ id });
  await books.hearFromStripe();
  books.goTo(`${DAY}T15:00:00Z`);
  const dueBy = new Date(disputes.appeal({ id }).evidence_details.due_by! * 1000);
  await books.hearFromStripe();
  expect(await disputesOf(books, payment)).toMatchObject([
    { status: 'appeal_needs_response', due_by: dueBy.toISOString(), amount_lost: 10000 },
  ]);

  expect(disputes.review({ id }).status).toBe('appeal_under_review');
  disputes.win({ id });
  await books.hearFromStripe();
  expect(await disputesOf(books, payment)).toMatchObject([
    { status: 'won', amount_lost: 0, funds_reinstated: true },
  ]);
  await expectClean(books, 3);

  disputes.adjust({ id, amount: -10000 });
  await books.hearFromStripe();
  expect(await disputesOf(books, payment)).toMatchObject([
    { amount_lost: 10000, funds_reinstated: false },
  ]);
  await expectClean(books, 4);
});

test.each([1.3, 1.4])(
  'a converted dispute that is won at %f loses nothing but the exchange difference',
  async (wonAt) => {
    const { books, rate } = await settlingInCad();
    const { payment, id } = await disputed(books);
    rate(wonAt);
    const rows = books.stripe.disputes.win({ id }).balance_transactions;
    expect(rows).toMatchObject([
      { amount: -13500, currency: 'cad', exchange_rate: null },
      { amount: wonAt * 10000, currency: 'cad', exchange_rate: null },
    ]);
    await books.hearFromStripe();

    expect(await disputesOf(books, payment)).toMatchObject([
      { currency: 'usd', amount_lost: 0, funds_reinstated: true },
    ]);
    await expectClean(books, 3);
    expect(await books.ledger()).toMatchObject({
      'exchange_differences cad': 13500 - wonAt * 10000,
      'provider_balance cad': books.balanceAtStripe('cad'),
    });
    expect((await books.run()).notes.join()).not.toContain('matched by id alone');
  },
);

test("a converted dispute's further rows are valued in the shopper's currency", async () => {
  const { books, rate } = await settlingInCad();
  const payment = await books.pay({ amount: 10000 });
  await books.refund(payment, 3000);
  const { id } = books.stripe.disputes.open({ intent: payment.provider_id });
  rate(1.4);
  books.stripe.disputes.lose({ id, returned: 3000 });
  books.stripe.disputes.adjust({ id, amount: -135 });
  await books.hearFromStripe();

  expect(await postingsOf(books, payment)).toEqual([
    'dispute 100',
    'dispute 10000',
    'dispute_reversal 3000',
  ]);
  await expectClean(books, 5);
  expect(await books.ledger()).toMatchObject({
    'disputes usd': 7100,
    'exchange_differences cad': -150,
    'provider_balance cad': books.balanceAtStripe('cad'),
  });
});

test('a converted dispute is whole again when its money returns before its status says so', async () => {
  const { books } = await settlingInCad();
  const { payment, id } = await disputed(books);
  books.stripe.disputes.adjust({ id, amount: 13100 });
  await books.hearFromStripe();

  expect(await disputesOf(books, payment)).toMatchObject([{ amount_lost: 0 }]);
  await expectClean(books, 3);
});

test('a payment shows its most pressing dispute, whichever changed last', async () => {
  const books = await startBooks();
  const { disputes } = books.stripe;
  const { payment, id: first } = await disputed(books, 4000);
  const intent = payment.provider_id;
  const statusAfter = async (_moved: unknown) => {
    await books.hearFromStripe();
    return (await books.system.api.payment(payment.id)).dispute_status;
  };
  const { id: second } = disputes.open({ intent, amount: 6000 });
  await books.hearFromStripe();

  expect(await statusAfter(disputes.win({ id: first }))).toBe('needs_response');
  const { id: inquiry } = disputes.open({ intent, inquiry: true });
  expect(await statusAfter(inquiry)).toBe('needs_response');
  expect(await statusAfter(disputes.review({ id: second }))).toBe('warning_needs_response');
  expect(await statusAfter(disputes.review({ id: inquiry }))).toBe('under_review');
  expect(await statusAfter(disputes.lose({ id: second }))).toBe('warning_under_review');
  expect(await statusAfter(disputes.closeInquiry({ id: inquiry }))).toBe('lost');
  await expectClean(books, 4);
});

test('an odd dispute is recorded as far as it can be read, and its neighbours in full', async () => {
  const books = await startBooks();
  const { stripe } = books;
  const payment = await books.pay({ amount: 10000 });
  const open = (amount: number) => stripe.disputes.open({ intent: payment.provider_id, amount });
  const [odd, bare, plain] = [open(1000), open(2000), open(3000)];
  const addRow = (amount: number, reportingCategory: string, fee = 0) =>
    stripe.books.adjust({ amount, fee, type: 'adjustment', reportingCategory, source: odd.id });
  const rows = [
    ...odd.balance_transactions,
    ...odd.balance_transactions,
    addRow(0, 'dispute', 1500),
    addRow(-1500, 'fee'),
    addRow(30, 'dispute'),
    addRow(-7, 'other_adjustment'),
    null,
    { id: 'txn_odd', amount: 'much' },
  ];
  stripe.books.tamper({
    id: odd.id,
    changes: { status: 'arbitration', balance_transactions: rows },
  });
  stripe.books.tamper({ id: bare.id, changes: { reason: null, evidence_details: { due_by: 0 } } });
  for (const { id } of [bare, plain]) stripe.disputes.lose({ id });
  await books.hearFromStripe();

  const byAmount = (await disputesOf(books, payment)).sort((a, b) => a.amount - b.amount);
  expect(byAmount).toMatchObject([
    { status: 'arbitration', amount_lost: 977 },
    { reason: 'unknown', due_by: null, amount_lost: 2000 },
    { amount_lost: 3000 },
  ]);
  expect((await books.system.api.payment(payment.id)).dispute_status).toBe('arbitration');
  await expectClean(books, 7);
});

test('a further row that is changed, repeated or gone is an exception of its own', async () => {
  const books = await startBooks();
  const { stripe } = books;
  const { id } = await disputed(books);
  for (const amount of [-120, -130]) stripe.disputes.adjust({ id, amount });
  await books.hearFromStripe();
  const [, changed, gone] = stripe.books.transactions({ source: id });
  stripe.books.tamper({ id: changed!.id, changes: { amount: -125 } });
  stripe.books.erase({ id: gone!.id });
  for (const amount of [-10000, -40, -50])
    stripe.books.adjust({ amount, type: 'adjustment', reportingCategory: 'dispute', source: id });
  books.goTo(`${DAY}T15:00:00Z`);

  await books.run();

  const found = (await books.exceptions()).map(({ kind, at_stake }) => `${kind} ${at_stake}`);
  expect(found.sort()).toEqual([
    'amount 5',
    'duplicate 10000',
    'missing_at_stripe 130',
    'missing_here 40',
    'missing_here 50',
  ]);
});

test('a file that names only the payment matches each row, and is held to the one it lacks', async () => {
  const books = await startBooks();
  const { stripe } = books;
  const { payment, id } = await disputed(books, 4000);
  stripe.disputes.open({ intent: payment.provider_id, amount: 4000 });
  const row = stripe.disputes.adjust({ id, amount: -120 }).balance_transactions[1]!;
  books.goTo(`${DAY}T15:00:00Z`);
  stripe.disputes.win({ id });
  await books.hearFromStripe();
  const file = stripe.books.download({
    layout: 'balance_change',
    extraColumns: ['payment_intent_id'],
  });
  const filtered = file
    .split('\n')
    .filter((line) => !line.includes(row.id))
    .join('\n');

  expect(await books.upload(filtered)).toMatchObject({
    matched: 4,
    differences: { missing_at_stripe: 1 },
  });
  expect(await books.upload(file)).toMatchObject({ status: 'clean', matched: 5 });
  expect(await books.exceptions()).toEqual([]);
});
