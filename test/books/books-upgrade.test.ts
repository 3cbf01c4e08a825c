import { expect, test } from 'vitest';
import { migrate } from '../../apps/server/src/application.js';
import { createReleasedDatabase } from '../support/released-schema.js';
import { startSystem } from '../support/system.js';
import { Books } from './books.js';

const sqlTime = (time: string) => time.replace('T', ' ').replace('Z', '');

/** Books as version 0.1.0 left them, with March closed on an opening of zero, just upgraded. */
async function upgraded() {
  const system = await startSystem({ role: 'api' });
  system.advance(Date.parse('2026-04-06T12:00:00Z') - Date.now());
  const { stripe } = system;
  stripe.charges.create({ amount: 5000, at: '2024-03-01T10:00:00Z' });
  stripe.charges.create({ amount: 10000, at: '2026-03-10T10:00:00Z' });
  stripe.books.adjust({ amount: -70, reportingCategory: 'transfer', at: '2026-03-11T10:00:00Z' });
  stripe.books.adjust({ amount: -90, reportingCategory: 'transfer', at: '2026-04-02T10:00:00Z' });
  const payout = stripe.payouts.manual({ amount: 1000, at: '2026-04-02T11:00:00Z' });
  stripe.payouts.fail({ id: payout.id, at: '2026-04-03T11:00:00Z' });
  const fromFile = {
    id: 'txn_file',
    created: Date.parse('2026-04-03T10:00Z') / 1000,
    amount: 7000,
  };
  const rows = [
    ...stripe.books.transactions({}).slice(1),
    { ...fromFile, fee: 0, reporting_category: 'charge', source: 'ch_file' },
  ].map((row) => {
    const time = new Date(row.created * 1000).toISOString();
    const result = row.reporting_category === 'charge' ? 'external' : 'classified';
    return { ...row, time: sqlTime(time), day: time.slice(0, 10), result };
  });
  const balance = { currency: 'usd', opening: 0, activity: [], payouts: 0, closing: 9610 };
  const snapshot = { timezone: 'UTC', balances: [balance], in_transit: [], journal: [] };

  const url = await createReleasedDatabase(async (released) => {
    const insert = (into: string, values: unknown[][]) =>
      released.query(`INSERT INTO ${into} VALUES ?`, [values]);
    await insert(
      `statement_rows (account, id, created_at, booked_on, category, currency, gross, fee, source_id,
        source_failed, from_api, result, exchange_difference, added_at)`,
      rows.map((row) => [
        ...['default', row.id, row.time, row.day, row.reporting_category, 'usd', row.amount],
        ...[row.fee, row.source, 0, row.id !== fromFile.id, row.result, 0, '2026-04-05'],
      ]),
    );
    await insert(
      'statement_days',
      rows.map((row) => [
        ...['default', row.day, 'usd', row.reporting_category, row.result],
        ...[1, row.amount, row.fee, 0],
      ]),
    );
    await insert(
      `statement_runs (id, account, source, status, started_by, timezone, from_at, until_at, phase,
        rows_read, rows_checked, attempts, started_at)`,
      [
        [
          'run_old',
          'default',
          'api',
          'clean',
          'schedule',
          'UTC',
          '2026-03-01',
          '2026-04-05',
          'done',
          5,
          5,
          1,
          '2026-04-05 02:00',
        ],
      ],
    );
    await insert('closed_periods', [
      ['default', '2026-03', 'known_rows', JSON.stringify(snapshot), 'Ada', '2026-04-02'],
    ]);
    await insert(
      `exceptions (id, account, subject, kind, cause, status, provisional, at_stake, currency, ours,
        theirs, opened_at)`,
      [
        ['exc_theirs', { at: '2026-03-02T23:59:59.999Z' }, { at: '2026-03-03T23:59:59.999Z' }],
        ['exc_ours', { at: '2026-03-04T00:00:00.000Z' }, null],
        ['exc_neither', { at: null }, null],
      ].map(([id, ours, theirs]) => [
        ...[id, 'default', id, 'amount', 'other_amount', 'accepted', 0, 1, 'usd'],
        ...[JSON.stringify(ours), theirs && JSON.stringify(theirs), '2026-03-05 10:00'],
      ]),
    );
    await insert(
      'payouts (id, account, amount, currency, status, tie_out, categories, arrival_on, created_at)',
      [['po_stale', 'default', 450, 'usd', 'paid', 'tied', '[]', '2026-03-13', '2026-03-12']],
    );
  });

  system.env = { ...system.env, DATABASE_URL: url };
  await migrate(system.runtime());
  system.service = await system.replica('api');
  return new Books(system, await system.apiFor({ role: 'finance', name: 'Ada' }));
}

test('stored runs, exceptions and payouts open, each with its day and no stale label', async () => {
  const books = await upgraded();

  const days = (await books.exceptions('status=accepted')).map(({ id, day }) => [id, day]);

  expect(Object.fromEntries(days)).toEqual({
    exc_theirs: '2026-03-03',
    exc_ours: '2026-03-04',
    exc_neither: '2026-03-05',
  });
  expect(await books.get('runs/run_old')).toMatchObject({ status: 'clean', accepted: 3 });
  expect(await books.get('payouts/po_stale')).toMatchObject({ tie_out: 'pending' });
});

test('the first run checks the open months afresh, and leaves the closed one as it is', async () => {
  const books = await upgraded();
  const march = await books.get('periods/2026-03');

  await books.run('2026-04-05');

  const open = (await books.exceptions()).map((one) => `${one.day} ${one.kind} ${one.at_stake}`);
  expect(open.sort()).toEqual([
    '2026-04-02 other_activity 90',
    '2026-04-03 payout_failed 1000',
    '2026-04-05 balance 4825',
  ]);
  expect((await books.get('periods/2026-04')).balances).toMatchObject([{ closing: 9520 }]);
  expect(await books.get('runs/run_old')).toMatchObject({ status: 'differences' });
  await books.run('2026-03-01', '2026-03-31');
  expect(await books.exceptions()).toHaveLength(3);
  expect(await books.get('periods/2026-03')).toEqual(march);
});

test('the migration can run again after an interruption', async () => {
  const { system } = await upgraded();
  await system.sql("DELETE FROM migrations WHERE name LIKE 'Proofs%'");

  expect(await migrate(system.runtime())).toEqual(['Proofs1798934400001']);
});
