/** Runs inside a checkout of version 0.1.0, so its imports are that version's. See record.sh. */
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { expect, it, onTestFinished } from 'vitest';
import { Tenants } from '#access';
import { Dispatcher, Endpoints } from '#events';
import { startSimulator } from '#stripe-simulator';
import { migrate } from '../../apps/server/src/application.js';
import { type Api, CARD } from '../support/api.js';
import { createTestDatabase } from '../support/database.js';
import { startReceiver } from '../support/receiver.js';
import { eventually, System, WEBHOOK_SECRET } from '../support/system.js';

const folder = process.env.FIXTURE_DIR!;
const HOLD = { capture_method: 'manual' };
const DECLINED = { payment_method: 'pm_card_chargeDeclined' };
const CHALLENGED = { payment_method: 'pm_card_threeDSecure2Required' };

it('records a database, and Stripe beside it', async () => {
  const system = await start('2026-02-27T12:00:00Z');
  const { stripe, api } = system;
  const finance = await system.apiFor({ role: 'finance', name: 'Controller' });
  const requests: Record<string, object> = {};
  const payments: Record<string, string> = {};
  const post = async (via: Api, key: string, path: string, body: object) => {
    const reply = await via.post(path, body, key);
    requests[key] = { path, body, status: reply.status, text: reply.text };
    return reply.body;
  };
  const pay = async (name: string, fields = {}, via = api) => {
    const body = await post(via, name, '/payments', { ...CARD, metadata: { name }, ...fields });
    payments[name] = (body.payment ?? body).id;
    return body;
  };
  const act = (name: string, action: string, body = {}, via = api) =>
    post(via, `${name}/${action}`, `/payments/${payments[name]}/${action}`, body);

  // February: finished work, a report with one exception, and the close.
  await system.reconcile();
  await pay('paid', { reference: 'order-1', description: 'Größe 東京 \'"\\' });
  await pay('declined', DECLINED);
  await pay('captured', HOLD);
  await act('captured', 'capture', { amount: 1500 });
  await pay('canceled', HOLD);
  await act('canceled', 'cancel');
  await pay('refunded');
  await act('refunded', 'refunds', { amount: 700 });
  await pay('disputed', { payment_method: 'pm_card_createDispute' });
  stripe.charges.create({ amount: 5000 });
  const source = stripe.charges.list({ metadata: { name: 'paid' } })[0]!.id;
  stripe.books.adjust({ amount: 1999, type: 'charge', reportingCategory: 'charge', source });
  await system.reconcile(3_600_000);
  system.advance(Date.parse('2026-03-02T12:00:00Z') - system.clock.now().getTime());
  await system.reconcile();
  const days = { from: '2026-02-01', to: '2026-02-28' };
  const { body: run } = await finance.post('/reconciliation/runs', days, null);
  await eventually(async () =>
    expect((await finance.get(`/reconciliation/runs/${run.id}`)).body.status).toBe('differences'),
  );
  const closed = await finance.post('/reconciliation/periods/2026-02/close', {}, null);
  expect(closed.body).toMatchObject({ status: 'closed' });

  // March: the merchant's endpoint is down, and calls to Stripe go wrong.
  const receiver = await startReceiver((response) => response.writeHead(500).end());
  const { id: tenantId } = await system.get(Tenants).named('shop');
  const endpoint = await system.get(Endpoints).add({ tenantId, url: receiver.url });
  for (const name of ['capture reply lost', 'capture request lost', 'cancel request lost']) {
    await pay(name, HOLD);
  }
  await system.get(Dispatcher).runDue();
  await pay('refund reply lost');
  await pay('refund request lost');
  await pay('challenge waiting', CHALLENGED);
  const passed = await pay('challenge passed', CHALLENGED);
  const refundedAtStripe = await pay('refunded at Stripe');

  const spoil = (name: string, call: any, kind: any) =>
    stripe.faults.add({ call, kind, metadata: { name } });
  /** Each request makes one attempt, and leaves the next to a reconciler. */
  const once = async (send: (via: Api) => Promise<unknown>) => {
    const replica = await system.replica('api', { REQUEST_WAIT_SECONDS: '0' });
    await send(api.at(replica.url));
    await replica.stop();
  };
  spoil('second key', 'confirm', 'error_before_work');
  await once((via) => pay('second key', {}, via));
  spoil('second key', 'confirm', 'drop_request');
  await system.reconcile(2_000);
  await once(async (via) => {
    for (const [name, call, kind, send] of [
      ['create reply lost', 'create', 'drop_reply', {}],
      ['confirm reply lost', 'confirm', 'drop_reply', {}],
      ['confirm request lost', 'confirm', 'drop_request', {}],
      ['decline closing', 'cancel', 'drop_request', DECLINED],
    ] as const) {
      spoil(name, call, kind);
      await pay(name, send, via);
    }
    for (const [name, call, kind, action, body] of [
      ['capture reply lost', 'capture', 'drop_reply', 'capture', { amount: 1500 }],
      ['capture request lost', 'capture', 'drop_request', 'capture', { amount: 1500 }],
      ['cancel request lost', 'cancel', 'drop_request', 'cancel', {}],
      ['refund reply lost', 'refund', 'drop_reply', 'refunds', { amount: 700 }],
      ['refund request lost', 'refund', 'drop_request', 'refunds', { amount: 700 }],
    ] as const) {
      spoil(name, call, kind);
      await act(name, action, body, via);
    }
  });
  expect(stripe.faults.list()).toEqual([]);

  // Stripe's events are taken in, and no worker runs again.
  const url = `${system.service.url}/webhooks/stripe`;
  stripe.webhooks.configure({ url, secret: WEBHOOK_SECRET });
  stripe.intents.passChallenge({ id: passed.provider_id });
  stripe.refunds.create({ intent: refundedAtStripe.provider_id, amount: 300 });
  await stripe.webhooks.idle();
  const unprocessed = await system.sql('SELECT id FROM provider_events WHERE due_at IS NOT NULL');
  expect(unprocessed.length).toBeGreaterThanOrEqual(2);

  // Lists and histories only: a read of one waiting payment would ask Stripe.
  const reads: Record<string, unknown> = {};
  const parts = ['history', 'refunds', 'disputes'];
  const ofPayments = Object.values(payments).flatMap((id) =>
    parts.map((part) => `/payments/${id}/${part}`),
  );
  for (const path of ['/payments?limit=100', '/events?limit=100', ...ofPayments]) {
    const { status, body } = await api.get(path);
    expect(status).toBe(200);
    reads[path] = body;
  }
  const books = {
    run: (await finance.get(`/reconciliation/runs/${run.id}`)).body,
    rows: (await finance.get(`/reconciliation/runs/${run.id}/rows`)).body.data,
    exceptions: (await finance.get('/reconciliation/exceptions')).body.data,
    month: (await finance.get('/reconciliation/periods/2026-02')).body,
  };
  const stripeKeys = Object.keys(payments).map((name) => {
    const calls = stripe.calls.list({ metadata: { name } }).filter((call) => call.idempotencyKey);
    return [name, Object.fromEntries(calls.map((call) => [call.name, call.idempotencyKey]))];
  });
  await system.service.stop();

  const seen = {
    stoppedAt: system.clock.now(),
    secrets: { merchant: api.secret, finance: finance.secret },
    endpoint: { url: receiver.url, secret: endpoint.secret },
    payments,
    requests,
    lastStripeKeys: Object.fromEntries(stripeKeys),
    reads,
    books,
  };
  writeFileSync(join(folder, 'seen.json'), `${JSON.stringify(seen, null, 1)}\n`);
  writeFileSync(join(folder, 'rows.sql'), await dump(system.database.url));
});

/** As `System.start`, with a simulator that writes its journal into the fixture. */
async function start(time: string) {
  const system = new System();
  system.clock.offsetMs = Date.parse(time) - Date.now();
  system.database = await createTestDatabase();
  onTestFinished(() => system.stop().then(system.database.drop));
  rmSync(join(folder, 'journal.jsonl'), { force: true });
  const now = () => system.clock.now().getTime();
  system.stripe = await startSimulator({ now, dataDir: folder });
  system.env = {
    DATABASE_URL: system.database.url,
    PORT: '0',
    STRIPE_API_BASE: system.stripe.url,
    STRIPE_SECRET_KEY: system.stripe.secretKey,
    STRIPE_WEBHOOK_SECRET: WEBHOOK_SECRET,
    STRIPE_BACKGROUND_RPS: '1000',
  };
  await migrate(system.runtime());
  system.service = await system.replica('api');
  system.api = await system.apiFor({ role: 'merchant', tenant: 'shop' });
  return system;
}

/** Rows only, one a line. The schema comes from the released migrations, which suit both servers. */
async function dump(uri: string) {
  const connection = await createConnection({ uri, dateStrings: true, jsonStrings: true });
  const query = async (sql: string, values: unknown[] = []): Promise<any[]> =>
    (await connection.query(sql, values))[0] as any[];
  const tables = await query(
    `SELECT table_name name, GROUP_CONCAT(column_name ORDER BY ordinal_position) columns
     FROM information_schema.columns
     WHERE table_schema = DATABASE() AND table_name <> 'migrations' AND extra NOT LIKE '%L GENERATED'
       AND extra NOT LIKE 'STORED%' GROUP BY table_name ORDER BY table_name`,
  );
  const statements = ['-- Written by version 0.1.0. See record.sh.\nSET foreign_key_checks = 0'];
  for (const { name, columns } of tables) {
    const names = [columns.split(','), name];
    const rows = await query('SELECT ?? FROM ??', names);
    const values = rows.map((row) => connection.format('(?)', [Object.values(row)]));
    const into = connection.format('REPLACE INTO ?? (??) VALUES', names.toReversed());
    if (rows.length > 0) statements.push(`${into}\n${values.join(',\n')}`);
  }
  await connection.end();
  return `${statements.join(';\n')};\n`;
}
