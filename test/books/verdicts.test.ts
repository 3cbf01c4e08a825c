import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { type Books, DAY, startBooks } from './books.js';

const MORNING_AFTER = '2026-03-11T03:00:00Z';

const checks = async (books: Books) =>
  Object.fromEntries((await books.get('overview')).checks.map((one: any) => [one.day, one]));

/** A payment that was paid out on the 13th. Every day to then has been run. */
async function paidOut() {
  const books = await startBooks();
  const payment = await books.pay({ amount: 10000 });
  books.goTo('2026-03-13T10:00:00Z');
  const payout = books.stripe.payouts.automatic({});
  books.goTo('2026-03-14T10:00:00Z');
  expect(await books.run('2026-03-01', '2026-03-13')).toMatchObject({ status: 'clean' });
  return { books, payment, payout };
}

test('a payout that bounces is not tied, and neither its day, its run nor its month is clean', async () => {
  const { books, payout } = await paidOut();
  books.stripe.payouts.fail({ id: payout.id });
  books.goTo('2026-03-15T03:00:00Z');

  expect((await books.run('2026-03-14')).differences).toEqual({ payout_failed: 1 });

  expect(await books.get(`payouts/${payout.id}`)).toMatchObject({
    tie_out: 'returned',
    verdict: { status: 'differences' },
  });
  expect((await checks(books))['2026-03-14']).toMatchObject({ status: 'differences' });
  expect((await books.get('periods/2026-03')).verdict).toMatchObject({ status: 'differences' });
  const again = await books.ended(await books.post('runs', { payout_id: payout.id }));
  expect(again.status).toBe('differences');
  const [exception, another] = await books.exceptions(`payout_id=${payout.id}`);
  expect(another).toBeUndefined();
  expect(exception).toMatchObject({ at_stake: 9680, theirs: { note: expect.any(String) } });

  await books.post(`exceptions/${exception.id}/accept`, { reason: 'Bank details corrected' });
  expect(await books.run('2026-03-14')).toMatchObject({
    status: 'clean',
    summary: expect.stringContaining('1 accepted'),
  });
  expect((await checks(books))['2026-03-14']).toMatchObject({
    status: 'clean',
    verdict: { accepted: 1 },
  });
});

test('a file shows a bounced payout too', async () => {
  const { books, payout } = await paidOut();
  books.stripe.payouts.fail({ id: payout.id });

  const run = await books.upload(books.stripe.books.download({ layout: 'balance_history' }));

  expect(run.differences).toEqual({ payout_failed: 1 });
});

test('a payout whose rows are corrected is added up again', async () => {
  const { books, payment, payout } = await paidOut();
  books.stripe.books.tamper({ id: payment.row, changes: { amount: 9550 } });

  await books.run(DAY);

  expect(await books.get(`payouts/${payout.id}`)).toMatchObject({
    tie_out: 'differs',
    rows_net: 9230,
    verdict: { differences: { amount: 2 } },
  });
  books.stripe.books.tamper({ id: payment.row, changes: { amount: 10000 } });
  const [ofRow] = await books.exceptions(`payment_id=${payment.id}`);
  await books.post(`exceptions/${ofRow.id}/check`);
  expect(await books.get(`payouts/${payout.id}`)).toMatchObject({
    tie_out: 'tied',
    verdict: { status: 'clean' },
  });
});

test("a run before the day has ended, or before Stripe's lag has passed, is only so far", async () => {
  const books = await startBooks();
  await books.pay();
  books.goTo('2026-03-31T23:00:00Z');
  const march = () => books.run('2026-03-01', '2026-03-31');
  expect(await march()).toMatchObject({ status: 'clean', so_far: true });

  books.goTo('2026-04-01T00:30:00Z');
  expect(await march()).toMatchObject({ so_far: true, summary: expect.stringContaining('so far') });
  expect((await checks(books))['2026-03-31']).toMatchObject({ status: 'so_far' });
  expect((await checks(books))['2026-03-30']).toMatchObject({ status: 'clean' });
  expect((await books.post('periods/2026-03/close')).body.detail).toContain('2026-03-31');

  books.goTo('2026-04-01T01:01:00Z');
  expect(await march()).toMatchObject({ so_far: false });
  expect((await books.post('periods/2026-03/close')).status).toBe(200);
});

test('a run that opens an exception for a row of another day is not clean', async () => {
  const books = await startBooks();
  const payment = await books.pay({ amount: 5000 });
  const created = Date.parse('2026-03-11T00:00:01Z') / 1000;
  books.stripe.books.tamper({ id: payment.row, changes: { created, amount: 4000 } });
  books.goTo(MORNING_AFTER);

  expect(await books.run()).toMatchObject({ status: 'differences', differences: { amount: 1 } });
});

test('a report follows what another run finds on its days, and names what is open on others', async () => {
  const books = await startBooks();
  const payment = await books.pay({ amount: 5000 });
  books.goTo('2026-03-12T03:00:00Z');
  const [first, second] = [await books.run(), await books.run('2026-03-11')];
  const csv = books.stripe.books.download({ layout: 'balance_history' });

  await books.upload(csv.replace('50.00', '51.00').replace('48.25', '49.25'));

  const [exception] = await books.exceptions(`run_id=${first.id}`);
  expect(exception).toMatchObject({ payment_id: payment.id, day: DAY });
  expect(await books.exceptions(`day=${DAY}`)).toMatchObject([{ id: exception.id }]);
  expect(await books.exceptions('day=2026-03-11')).toEqual([]);
  expect(await books.get(`runs/${first.id}`)).toMatchObject({ status: 'differences', found: {} });
  expect(await books.get(`runs/${second.id}`)).toMatchObject({
    status: 'clean',
    open_elsewhere: [{ day: DAY, count: 1 }],
  });
  const listed = async (status: string) =>
    (await books.get(`runs?source=api&status=${status}`)).data.map((run: any) => run.id);
  expect([await listed('differences'), await listed('clean')]).toEqual([[first.id], [second.id]]);

  await books.post(`exceptions/${exception.id}/check`);
  expect(await books.get(`runs/${first.id}`)).toMatchObject({ status: 'clean' });
});

test("a run of several days, or one that failed, does not replace each day's own result", async () => {
  const books = await startBooks();
  await books.pay();
  books.stripe.books.adjust({ amount: 5, reportingCategory: 'moon', at: '2026-03-09T10:00:00Z' });
  books.goTo(MORNING_AFTER);
  const own = await books.run();

  await books.run('2026-03-01', DAY);
  books.stripe.faults.add({ kind: 'proxy_502', count: 3 });
  expect(await books.run('2026-03-02', DAY)).toMatchObject({ status: 'incomplete' });

  expect(await checks(books)).toMatchObject({
    '2026-03-08': { status: 'clean', rows_read: 0 },
    '2026-03-09': { status: 'differences', rows_read: 1, open_exceptions: 1 },
    [DAY]: { status: 'clean', rows_read: 1, run_id: own.id },
  });
});

test("a report's rows and export keep to its totals, and say what has changed since", async () => {
  const books = await startBooks();
  const [changed, gone] = [await books.pay({ amount: 5000 }), await books.pay({ amount: 3000 })];
  await books.pay({ amount: 1000 });
  books.goTo(MORNING_AFTER);
  const run = await books.run();
  books.stripe.books.tamper({ id: changed.row, changes: { amount: 4550 } });
  books.stripe.books.erase({ id: gone.row });
  books.goTo('2026-03-11T04:00:00Z');
  await books.run();

  const rows = (await books.get(`runs/${run.id}/rows`)).data;
  const lines: any[] = parse(await books.get(`exports?run_id=${run.id}`), {
    bom: true,
    columns: true,
  });

  expect(rows.map((row: any) => [row.read.gross, row.changed_since])).toEqual([
    [1000, null],
    [3000, expect.stringContaining('not in the books')],
    [5000, expect.stringContaining('45.50')],
  ]);
  expect(lines.map((line) => [line.gross, line.changed_since])).toEqual([
    ['10.00', ''],
    ['30.00', rows[1].changed_since],
    ['50.00', rows[2].changed_since],
  ]);
});

test('checking again on a row that Stripe no longer has says so', async () => {
  const books = await startBooks();
  const source = (await books.pay()).charge.id;
  const twice = books.stripe.books.adjust({ amount: 77, reportingCategory: 'charge', source });
  await books.run();
  books.stripe.books.erase({ id: twice.id });

  const { body } = await books.post(`exceptions/${(await books.exceptions())[0].id}/check`);

  expect(body.status).toBe('resolved');
  expect(body.trail[1]).toMatchObject({ detail: expect.stringContaining('no longer has') });
  expect((await books.ledger())['suspense usd']).toBeUndefined();
});

test.each([
  ['with a key', {}],
  ['without one', { STRIPE_SECRET_KEY: undefined }],
])("another account's file is not clean, %s, and blames no day", async (_, env) => {
  const books = await startBooks();
  await books.pay();
  books.system.advance(3_600_000);
  const other = books.stripe.account('eu');
  other.charges.create({ amount: 7000 });
  const replica = await books.system.replica('api', env);
  const body = other.books.download({ layout: 'balance_history' });

  const run = await books.ended(
    await books.finance.at(replica.url).send('POST', '/reconciliation/runs/upload', {
      body,
      headers: { 'content-type': 'text/csv' },
    }),
  );

  expect(run).toMatchObject({ status: 'incomplete', error: expect.stringContaining('another') });
  expect(await books.exceptions()).toEqual([]);
});

test("a file of this account that has only other systems' rows is clean", async () => {
  const books = await startBooks();
  await books.pay();
  books.system.advance(3_600_000);
  const from = books.system.clock.now().getTime() - 60_000;
  books.stripe.charges.create({ amount: 7000 });

  const run = await books.upload(books.stripe.books.download({ layout: 'balance_history', from }));

  expect(run).toMatchObject({ status: 'clean', external: 1 });
});
