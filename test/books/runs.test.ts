import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '#core';
import { Reconciler } from '#reconciler';
import { eventually } from '../support/system.js';
import { type Books, DAY, startBooks } from './books.js';

const METRICS_TOKEN = 'a-token-for-metrics';
const LISTS = { call: 'list_balance_transactions' } as const;
// The rows since, and those on either side of two readings of the balance.
const FIRST_PROOF_LISTS = 5;

function sellElsewhere({ stripe }: Books, count: number) {
  for (let n = 0; n < count; n++) stripe.charges.create({ amount: 1000 });
}

test('a fetch that breaks off is incomplete, and resumes by itself from where it stopped', async () => {
  const books = await startBooks();
  const { stripe } = books;
  sellElsewhere(books, 250);
  books.system.advance(DAY_MS);
  stripe.faults.add({ ...LISTS, kind: 'proxy_503', skip: 1, count: 3 });

  const broken = await books.run();

  expect(broken).toMatchObject({
    status: 'incomplete',
    error: expect.stringContaining('503'),
    progress: { phase: 'reading', rows_read: 100 },
  });
  expect(await books.ledger()).toEqual({});
  const callsBefore = stripe.calls.count(LISTS);
  await books.system.reconcile(2 * MINUTE_MS);
  expect(await books.get(`runs/${broken.id}`)).toMatchObject({
    status: 'clean',
    error: null,
    external: 250,
  });
  // An opening is not worked back over old pages, so the first proof lists all three again.
  expect(stripe.calls.count(LISTS) - callsBefore).toBe(2 + FIRST_PROOF_LISTS + 3);
  expect((await books.post(`runs/${broken.id}/resume`)).body.code).toBe('action_not_allowed');

  const page = await books.get(`runs/${broken.id}/rows?starting_after=98&limit=4`);
  const newestFirst = stripe.books.transactions({}).reverse();
  expect(page.data.map((item: any) => item.row.id)).toEqual(
    newestFirst.slice(98, 102).map(({ id }) => id),
  );
  expect(await books.get(`runs/${broken.id}/rows?starting_after=249`)).toMatchObject({
    data: [{ id: '250' }],
    has_more: false,
  });
});

test('a run whose process is killed is finished by another', async () => {
  const books = await startBooks();
  sellElsewhere(books, 250);
  const doomed = await books.system.spawn('api');
  const gate = books.stripe.hold({ ...LISTS, at: 'request', skip: 2 });
  const { body } = await books.finance
    .at(doomed.url)
    .post('/reconciliation/runs', { from: DAY, to: DAY });
  await gate.reached;
  expect((await books.get(`runs/${body.id}`)).progress.rows_read).toBe(200);
  await doomed.end();
  gate.release();

  books.goTo(new Date(Date.now() + MINUTE_MS).toISOString());
  await books.system.reconcile();

  expect(await books.get(`runs/${body.id}`)).toMatchObject({ status: 'clean', provider_rows: 250 });
});

test('three replicas run each day once, and catch up the days that they missed', async () => {
  const books = await startBooks({ METRICS_TOKEN });
  const { system, stripe } = books;
  const replicas = [system.service, await system.replica('api'), await system.replica('api')];
  const tick = (ms: number) => (
    system.advance(ms),
    Promise.all(replicas.map(({ app }) => app.get(Reconciler).pass()))
  );
  const scheduled = async () =>
    (await books.get('runs')).data.map(
      (run: any) => `${run.window.from} ${run.window.to} ${run.status} ${run.matched}`,
    );

  stripe.calls.clear();
  await tick(DAY_MS);
  expect(stripe.calls.count({})).toBe(0);
  await books.pay();
  await tick(13 * HOUR_MS);
  expect(await scheduled()).toEqual([]);
  await tick(3 * DAY_MS);
  await system.sql("UPDATE jobs SET bookmark = NULL WHERE id = 'report:default'");
  await tick(HOUR_MS / 2);

  expect(await scheduled()).toEqual([
    '2026-03-13 2026-03-13 clean 0',
    '2026-03-12 2026-03-12 clean 0',
    '2026-03-01 2026-03-11 clean 1',
  ]);
  expect(stripe.calls.count(LISTS)).toBe(3 + FIRST_PROOF_LISTS + 1);
  expect((await system.api.as(METRICS_TOKEN).get('/metrics')).text).toContain(
    `payonce_last_complete_report_timestamp_seconds{account="default"} ${Date.parse('2026-03-14') / 1000}`,
  );
  expect((await books.get('runs?day=2026-03-05')).data).toMatchObject([
    { started_by: 'schedule', matched: 1 },
  ]);
});

test('payments go on, on a pool of two, while runs on two replicas write the same rows', async () => {
  const books = await startBooks({ DATABASE_POOL_SIZE: '2' });
  sellElsewhere(books, 1500);
  const other = books.finance.at((await books.system.replica('api')).url);
  const start = (api: typeof other) => api.post('/reconciliation/runs', { from: DAY, to: DAY });
  const started = await Promise.all([start(books.finance), start(books.finance), start(other)]);

  await Promise.all(Array.from({ length: 20 }, () => books.pay()));

  for (const reply of started)
    expect(await books.ended(reply)).toMatchObject({ status: 'clean', external: 1500 });
  await books.run();
  expect((await books.ledger())['provider_balance usd']).toBe(books.balanceAtStripe());
});

test('auditors read, merchants do not, and a bad request names its field', async () => {
  const books = await startBooks();
  const auditor = await books.system.apiFor({ role: 'auditor', name: 'Bo' });
  for (const list of [
    'runs',
    'exceptions',
    'exceptions/summary',
    'payouts',
    'periods',
    'exports',
  ]) {
    expect((await auditor.get(`/reconciliation/${list}`)).status).toBe(200);
    expect((await books.system.api.get(`/reconciliation/${list}`)).status).toBe(403);
  }
  const actions = ['check', 'link', 'accept', 'release'].map((action) => `exceptions/x/${action}`);
  for (const path of [
    'runs',
    'runs/upload',
    'runs/x/resume',
    'exceptions/accept',
    'periods/2026-02/close',
    ...actions,
  ]) {
    expect((await auditor.post(`/reconciliation/${path}`)).status).toBe(403);
  }

  const detail = async (body: object) => (await books.post('runs', body)).body.detail;
  expect(await detail({ from: '2026-02-30', to: DAY })).toContain('from must be a day');
  expect(await detail({ from: DAY, to: '2026-03-09' })).toContain('must not be after');
  expect(await detail({ from: DAY })).toContain('from and to');
  expect(await detail({ from: DAY, to: DAY, account: 'eu' })).toContain('STRIPE_EU_SECRET_KEY');
  expect((await books.post('runs/upload')).status).toBe(415);
});

test('the command exits 0, 1 or 2, and with --json prints JSON alone', async () => {
  const books = await startBooks();
  const { stripe, system } = books;
  await books.pay({ amount: 10000 });
  const folder = mkdtempSync(join(tmpdir(), 'payonce-report-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'history.csv');
  writeFileSync(file, stripe.books.download({ layout: 'balance_history' }));
  stripe.books.adjust({ amount: 5, reportingCategory: 'moon_levy', at: '2026-03-09T12:00:00Z' });
  const report = (args: string, env = {}) => system.command(['report', ...args.split(' ')], env);

  const [clean, differing, noKey, badFlag] = await Promise.all([
    report(`--file ${file} --json`, { STRIPE_SECRET_KEY: undefined }),
    report('--from 2026-03-09 --to 2026-03-09'),
    report(`--from ${DAY} --to ${DAY} --json`, { STRIPE_SECRET_KEY: undefined }),
    report('--from yesterday --json'),
  ]);

  expect([clean.code, differing.code, noKey.code, badFlag.code]).toEqual([0, 1, 2, 2]);
  expect(clean.json).toMatchObject({
    status: 'clean',
    provider_rows: 1,
    matched: 1,
    external: 0,
    differences: {},
  });
  expect(clean.json.totals).toEqual([{ currency: 'usd', gross: 10000, fee: 320, net: 9680 }]);
  expect(differing.stdout).toMatch(/DIFFERENCES[^]*1 unknown_category[^]*0\.05 USD/);
  expect(noKey.json).toMatchObject({
    status: 'incomplete',
    error: expect.stringContaining('STRIPE_SECRET_KEY'),
  });
  expect(badFlag.json).toMatchObject({
    status: 'incomplete',
    error: expect.stringContaining('--from'),
  });
});

test('a run that a stopping replica breaks off is due again at once', async () => {
  const books = await startBooks();
  sellElsewhere(books, 150);
  const leaving = await books.system.replica('api');
  const gate = books.stripe.hold({ ...LISTS, at: 'reply' });
  const { body } = await books.finance
    .at(leaving.url)
    .post('/reconciliation/runs', { from: DAY, to: DAY });
  await gate.reached;

  const stopped = leaving.stop();
  gate.release();
  await stopped;

  expect(await books.get(`runs/${body.id}`)).toMatchObject({
    status: 'incomplete',
    retry_at: expect.any(String),
  });
  await books.post(`runs/${body.id}/resume`);
  await eventually(async () =>
    expect(await books.get(`runs/${body.id}`)).toMatchObject({ status: 'clean', external: 150 }),
  );
});

test('the command shows what a file holds of each payout', async () => {
  const { stripe, system } = await startBooks();
  stripe.charges.create({ amount: 10000, at: '2026-03-01T00:00:00Z' });
  const payout = stripe.payouts.automatic({});
  const folder = mkdtempSync(join(tmpdir(), 'payonce-report-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'history.csv');
  writeFileSync(file, stripe.books.download({ layout: 'balance_history' }));

  const { stdout } = await system.command(['report', '--file', file]);

  expect(stdout).toMatch(new RegExp(`${payout.id} +1 +96.80 USD +96.80 USD`));
});
