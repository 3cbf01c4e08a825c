import { expect, test } from 'vitest';
import { HOUR_MS } from '#core';
import { DAY, startBooks } from './books.js';

test('finds each kind of difference among 10,000 transactions, and invents none', async () => {
  const books = await startBooks();
  const { stripe, system } = books;
  const ours = [];
  for (let wave = 0; wave < 3; wave++) {
    const orders = Array.from({ length: 100 }, (_, n) => ({
      amount: 1000 + wave * 100 + n,
      currency: n % 5 ? 'usd' : 'eur',
    }));
    ours.push(...(await Promise.all(orders.map((order) => books.pay(order)))));
  }
  const refunds = await Promise.all(
    ours.slice(100, 150).map((payment) => books.refund(payment, 300)),
  );
  stripe.disputes.win({ id: stripe.disputes.open({ intent: ours[200].provider_id }).id });
  await books.hearFromStripe();
  for (let n = 0; n < 9650; n++) stripe.charges.create({ amount: 500 + n });
  stripe.charges.create({
    amount: 700,
    metadata: { ...ours[0].charge.metadata, payonce_deployment: 'dep_other' },
  });
  stripe.books.reserve({ amount: 900 });
  stripe.books.adjust({ amount: -200, type: 'stripe_fee', reportingCategory: 'fee' });

  const [converted, erased, changed, recoined, repeated, recharged, refunded, flagged, , stuck] =
    ours;
  // First: it starts a replica, whose check after a restore would put some of the rest right.
  const pending = await books.refundInVain(stuck, 400);
  stripe.books.erase({ id: erased.row });
  stripe.books.tamper({ id: changed.row, changes: { amount: changed.amount + 1 } });
  stripe.books.tamper({ id: converted.row, changes: { amount: 5000 } });
  stripe.books.tamper({ id: recoined.row, changes: { currency: 'gbp' } });
  const again = stripe.books.adjust({
    amount: 77,
    type: 'charge',
    reportingCategory: 'charge',
    source: repeated.charge.id,
  });
  const twice = stripe.charges.create({
    amount: recharged.amount,
    metadata: recharged.charge.metadata,
  });
  const lost = stripe.charges.create({
    amount: 4200,
    metadata: { ...ours[0].charge.metadata, payonce_payment: 'pay_lost' },
  });
  const unheard = stripe.refunds.create({ intent: refunded.provider_id, amount: 150 });
  stripe.refunds.setStatus({ id: refunds[1].provider_id, status: 'failed' });
  const strange = stripe.books.adjust({ amount: -31, reportingCategory: 'moon_levy' });
  await system.sql("UPDATE payments SET flag = 'Odd', flagged_at = created_at WHERE id = ?", [
    flagged.id,
  ]);
  system.advance(2 * HOUR_MS);
  const callsBefore = stripe.calls.count({});

  const run = await books.run();

  const found = (await books.exceptions()).map((e) => [
    e.kind,
    e.theirs?.source_id ?? e.theirs?.id ?? e.ours.id,
  ]);
  expect(found.sort()).toEqual(
    [
      ['missing_at_stripe', erased.id],
      ['missing_here', lost.id],
      ['missing_here', unheard.id],
      ['duplicate', again.source],
      ['duplicate', twice.id],
      ['amount', changed.charge.id],
      ['amount', converted.charge.id],
      ['currency', recoined.charge.id],
      ['status', refunds[1].provider_id],
      ['unknown_category', strange.id],
      ['stuck', pending.id],
      ['flagged', flagged.id],
    ].sort(),
  );
  const rows = stripe.books.transactions({});
  const sum = (field: 'amount' | 'fee' | 'net') =>
    rows.reduce((total, row) => total + (row.currency === 'usd' ? row[field] : 0), 0);
  expect(rows.length).toBeGreaterThan(10_000);
  expect(run).toMatchObject({
    status: 'differences',
    provider_rows: rows.length,
    matched: 300 - 4 + 50 + 2,
    external: 9651,
    classified: 2,
    unmatched: 9,
    differences: {
      missing_at_stripe: 1,
      missing_here: 2,
      duplicate: 2,
      amount: 2,
      currency: 1,
      status: 1,
      unknown_category: 1,
      stuck: 1,
      flagged: 1,
    },
    totals: [
      { currency: 'gbp' },
      { currency: 'usd', gross: sum('amount'), fee: sum('fee'), net: sum('net') },
    ],
  });
  expect(stripe.calls.count({}) - callsBefore).toBe(Math.ceil(rows.length / 100) + 1);
  expect((await books.ledger())['provider_balance usd']).toBe(sum('net'));
});

test('a run that is made again changes nothing', async () => {
  const books = await startBooks();
  await books.refund(await books.pay(), 500);
  books.stripe.books.adjust({ amount: 5, reportingCategory: 'moon_levy' });
  const first = await books.run();
  const state = async () => [
    await books.exceptions(),
    await books.system.sql('SELECT * FROM postings'),
  ];
  const before = await state();

  const second = await books.run();

  expect(second).toMatchObject({
    provider_rows: 3,
    matched: 2,
    totals: first.totals,
    differences: { unknown_category: 1 },
  });
  expect(await state()).toMatchObject([[{ id: before[0]![0].id }], before[1]]);
});

test('our 23:59:59 and their 00:00:01 is a matter of timing, and so is the reverse', async () => {
  const books = await startBooks();
  const move = (row: string, to: string) =>
    books.stripe.books.tamper({ id: row, changes: { created: Date.parse(to) / 1000 } });
  books.goTo(`${DAY}T23:59:50Z`);
  move((await books.pay()).row, '2026-03-11T00:00:01Z');
  books.goTo('2026-03-12T00:00:01Z');
  move((await books.pay()).row, '2026-03-11T23:59:59Z');
  books.goTo('2026-03-13T02:00:00Z');

  expect(await books.run(DAY)).toMatchObject({ status: 'clean', provider_rows: 0, timing: 1 });
  expect(await books.run('2026-03-12')).toMatchObject({
    status: 'clean',
    provider_rows: 0,
    timing: 1,
  });
  expect(await books.run('2026-03-11')).toMatchObject({ status: 'clean', matched: 2, timing: 0 });
});

test('each row of a daylight-saving day is in one day', async () => {
  const books = await startBooks({ BUSINESS_TIMEZONE: 'Europe/Paris' });
  const times = ['28T22:59:59', '28T23:00:00', '29T01:00:00', '29T21:59:59', '29T22:00:00'];
  books.goTo('2026-04-01T12:00:00Z');
  for (const time of times) books.stripe.charges.create({ amount: 1000, at: `2026-03-${time}Z` });

  const runs = [
    await books.run('2026-03-28'),
    await books.run('2026-03-29'),
    await books.run('2026-03-30'),
  ];

  expect(runs.map((run) => run.provider_rows)).toEqual([1, 3, 1]);
  expect(
    (await books.get('days?from=2026-03-01&to=2026-03-31')).data.map((day: any) => day.rows),
  ).toEqual([1, 3, 1]);
});

test('a fee that is not known yet is not zero, and the wait clears itself', async () => {
  const books = await startBooks();
  books.stripe.books.configure({ balanceTransactionDelayMs: HOUR_MS / 2 });
  const payment = await books.pay({ amount: 10000 });

  expect(await books.run()).toMatchObject({ status: 'clean', provider_rows: 0, timing: 1 });
  const [waiting] = await books.exceptions('status=waiting');
  expect(waiting).toMatchObject({ payment_id: payment.id, actions: ['check'] });
  expect(await books.ledger()).toEqual({ 'sales usd': -10000, 'provider_clearing usd': 10000 });

  books.system.advance(HOUR_MS);
  expect(await books.run()).toMatchObject({ status: 'clean', matched: 1, timing: 0 });
  expect(await books.get(`exceptions/${waiting.id}`)).toMatchObject({ status: 'resolved' });
  expect(await books.ledger()).toEqual({
    'sales usd': -10000,
    'fees usd': 320,
    'provider_balance usd': 9680,
  });
});

test('a charge whose answer we lost waits for an hour, and is then a difference until it settles', async () => {
  const books = await startBooks({ REQUEST_WAIT_SECONDS: '0' });
  const { stripe, system } = books;
  const gate = stripe.hold({ call: 'confirm', at: 'reply' });
  await system.api.pay();
  await gate.reached;

  expect(await books.run()).toMatchObject({ status: 'clean', unmatched: 1, timing: 1 });
  system.advance(2 * HOUR_MS);
  expect((await books.run()).differences).toEqual({ status: 1, stuck: 1 });

  gate.release();
  await books.hearFromStripe();
  await books.run('2026-03-09');
  expect(await books.exceptions()).toEqual([]);
});

test('the fee and the exchange loss of a converted refund are shown apart, whichever day is run first', async () => {
  const books = await startBooks();
  books.stripe.books.configure({
    settlementCurrency: 'gbp',
    exchangeRates: { usd: 0.8 },
    feeBasisPoints: 250,
  });
  const payment = await books.pay({ amount: 5000 });
  books.goTo('2026-03-11T12:00:00Z');
  books.stripe.books.configure({ exchangeRates: { usd: 0.82 } });
  await books.refund(payment);

  expect((await books.run('2026-03-11')).notes.join()).toContain(
    'exchange difference is not known',
  );
  const run = await books.run(DAY, '2026-03-11');

  expect(run).toMatchObject({
    status: 'clean',
    matched: 2,
    totals: [{ currency: 'gbp', gross: -100, fee: 130, net: -230 }],
    exchange_differences: [{ currency: 'gbp', amount: -100 }],
  });
  expect(await books.ledger()).toEqual({
    'sales usd': -5000,
    'refunds usd': 5000,
    'fees gbp': 130,
    'exchange_differences gbp': 100,
    'provider_balance gbp': -230,
  });
});

test('a dispute costs its amount and fee, a win returns the amount next month, and an inquiry is nothing', async () => {
  const books = await startBooks();
  const [disputed, asked] = [await books.pay({ amount: 10000 }), await books.pay()];
  books.goTo('2026-03-11T12:00:00Z');
  const { id } = books.stripe.disputes.open({ intent: disputed.provider_id, amount: 4000 });
  books.stripe.disputes.open({ intent: asked.provider_id, inquiry: true });
  await books.hearFromStripe();
  books.goTo('2026-04-02T12:00:00Z');
  books.stripe.disputes.win({ id });
  await books.hearFromStripe();

  expect(await books.run('2026-03-11', '2026-03-31')).toMatchObject({
    status: 'clean',
    matched: 1,
    totals: [{ net: -5500 }],
  });
  expect(await books.run('2026-04-01', '2026-04-02')).toMatchObject({
    status: 'clean',
    matched: 1,
    totals: [{ net: 4000 }],
  });
});

test('a partial capture, a currency with no decimals and a refund that fails all match', async () => {
  const books = await startBooks();
  const { api } = books.system;
  const held = (await api.pay({ capture_method: 'manual', currency: 'eur' })).body;
  await api.post(`/payments/${held.id}/capture`, { amount: 700 });
  await api.pay({ capture_method: 'manual' });
  await api.pay({ payment_method: 'pm_card_chargeDeclined' });
  const refund = await books.refund(await books.pay({ amount: 500, currency: 'jpy' }), 200);
  books.stripe.refunds.setStatus({ id: refund.provider_id, status: 'failed' });
  await books.hearFromStripe();

  expect(await books.run()).toMatchObject({ status: 'clean', provider_rows: 4, matched: 4 });
  expect(Object.keys(await books.ledger()).join()).not.toContain('provider_clearing');
});

test('a bank debit that Stripe books early waits, and comes to nothing if it bounces', async () => {
  const books = await startBooks();
  const { stripe } = books;
  const { provider_id: intent } = (
    await books.system.api.pay({ payment_method: 'pm_usBankAccount_processing' })
  ).body;
  const source = stripe.intents.get({ id: intent }).latest_charge as string;
  stripe.books.adjust({ amount: 1999, type: 'payment', reportingCategory: 'charge', source });
  books.system.advance(3 * HOUR_MS);
  expect(await books.run()).toMatchObject({ status: 'clean', timing: 1 });

  stripe.intents.failProcessing({ id: intent });
  stripe.books.adjust({
    amount: -1999,
    type: 'payment_failure_refund',
    reportingCategory: 'charge_failure',
    source,
  });
  await books.hearFromStripe();

  expect(await books.run()).toMatchObject({ status: 'clean', classified: 2, timing: 0 });
  expect(await books.ledger()).toEqual({});
});

test('a charge for a payment that we called cancelled is a difference at once', async () => {
  const books = await startBooks();
  const { id, provider_id: intent } = (await books.system.api.pay({ payment_method: undefined }))
    .body;
  await books.system.api.post(`/payments/${id}/cancel`);
  books.stripe.charges.create({
    amount: 1999,
    metadata: books.stripe.intents.get({ id: intent }).metadata,
  });

  expect((await books.run()).differences).toEqual({ status: 1 });
  expect(await books.exceptions()).toMatchObject([
    { payment_id: id, ours: { status: 'canceled' } },
  ]);
});

test('each Stripe account has books of its own', async () => {
  const books = await startBooks({ STRIPE_EU_SECRET_KEY: 'sk_test_acct_eu_1' });
  await books.pay();
  const abroad = await books.system.apiFor({ role: 'merchant', tenant: 'abroad', account: 'eu' });
  await abroad.pay({ amount: 700 });
  books.stripe.account('eu').books.adjust({ amount: 5, reportingCategory: 'moon_levy' });

  const run = await books.ended(await books.post('runs', { from: DAY, to: DAY, account: 'eu' }));

  expect(run).toMatchObject({ matched: 1, totals: [{ gross: 705 }] });
  expect(await books.run()).toMatchObject({
    status: 'clean',
    matched: 1,
    totals: [{ gross: 1999 }],
  });
  expect([await books.exceptions(), await books.exceptions('account=eu')]).toMatchObject([
    [],
    [{ at_stake: 5 }],
  ]);
});

test('a pending refund that Stripe has not booked waits, and leaves nothing if it fails', async () => {
  const books = await startBooks();
  const { stripe } = books;
  const refund = await books.refund(await books.pay({ payment_method: 'pm_card_pendingRefund' }));
  const rowIds = () =>
    stripe.books.transactions({ source: refund.provider_id }).map(({ id }) => id);
  const [debit] = rowIds();
  const created = Date.parse('2030-01-01') / 1000;
  stripe.books.tamper({ id: debit!, changes: { source: null, created } });
  books.system.advance(3 * HOUR_MS);
  expect(await books.run()).toMatchObject({ status: 'clean', timing: 1 });

  stripe.refunds.setStatus({ id: refund.provider_id, status: 'failed' });
  for (const id of rowIds()) stripe.books.erase({ id });
  await books.hearFromStripe();

  expect(await books.run()).toMatchObject({ status: 'clean', provider_rows: 1 });
  expect(await books.exceptions('status=waiting')).toEqual([]);
});

test('a refund that waited is asked for once it succeeds, though its day has been run', async () => {
  const books = await startBooks();
  const { stripe } = books;
  const hidden = { source: null, created: Date.parse('2030-01-01') / 1000 };
  const unbooked = async () => {
    const payment = await books.pay({ payment_method: 'pm_card_pendingRefund' });
    const refund = await books.refund(payment);
    const { id, created } = stripe.books.transactions({ source: refund.provider_id })[0]!;
    stripe.books.tamper({ id, changes: hidden });
    return { refund, id, changes: { source: refund.provider_id, created } };
  };
  const [late, lost] = [await unbooked(), await unbooked()];
  books.goTo('2026-03-11T02:00:00Z');
  expect(await books.run()).toMatchObject({ status: 'clean', timing: 2 });

  stripe.books.tamper({ id: late.id, changes: late.changes });
  for (const { refund } of [late, lost])
    stripe.refunds.setStatus({ id: refund.provider_id, status: 'succeeded' });
  await books.hearFromStripe();
  books.goTo('2026-03-12T02:00:00Z');

  expect((await books.run('2026-03-11')).differences).toEqual({ missing_at_stripe: 1 });
  expect(await books.exceptions()).toMatchObject([{ ours: { id: lost.refund.id } }]);
  expect(await books.exceptions('status=waiting')).toEqual([]);
});
