import { expect, it } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '#core';
import { Database } from '#db';
import { Runner } from '#operations';
import { Recovery, RestoreGuard } from '#payments';
import { Reconciler } from '#reconciler';
import type { Api } from '../support/api.js';
import { backUp } from '../support/backup.js';
import { commitOf, startDatabaseProxy } from '../support/database-proxy.js';
import { openExceptions } from '../support/finance.js';
import { eventually, startSystem, type System } from '../support/system.js';

const NO_WAIT = { REQUEST_WAIT_SECONDS: '0' };
const LISTS_DOWN = { call: 'list', kind: 'proxy_503', count: 'always' } as const;

const charges = (system: System) => system.stripe.charges.list().length;
const startReplica = async (system: System, env = {}) =>
  system.api.at((await system.replica('api', env)).url);

function payOrders(api: Api, count: number) {
  return Promise.all(
    Array.from({ length: count }, async (_, n) => {
      const { status, body } = await api.pay(n % 2 ? { reference: `order-${n}` } : {}, `key-${n}`);
      return { status, id: body.id };
    }),
  );
}

it('recovers by itself when it starts on an old backup, and tells finance', async () => {
  const system = await startSystem({ role: 'api' });
  const old = (await system.api.pay({ amount: 5000 })).body;
  const { restore } = await backUp(system);
  const first = await payOrders(system.api, 10);
  const refund = (api: Api) => api.post(`/payments/${old.id}/refunds`, { amount: 700 }, 'refund');
  const refunded = (await refund(system.api)).body;
  await restore();
  system.advance(2 * DAY_MS);
  const replicas = await Promise.all([startReplica(system), startReplica(system)]);

  expect(await Promise.all(replicas.map((api) => payOrders(api, 10)))).toEqual([first, first]);
  expect((await refund(replicas[0])).body.id).toBe(refunded.id);
  expect([charges(system), system.stripe.refunds.list().length]).toEqual([11, 1]);
  expect(system.logs.join()).toContain('as after a restore');
  await system.reconcile(MINUTE_MS);
  expect(await openExceptions(system)).toMatchObject([
    { kind: 'flagged', ours: { note: expect.stringContaining('10 payments and 1 refunds') } },
  ]);
});

it('notices a backup that lacks only a refund', async () => {
  const system = await startSystem({ role: 'api' });
  const { id } = (await system.api.pay()).body;
  const { restore } = await backUp(system);
  const refund = (api: Api) => api.post(`/payments/${id}/refunds`, { amount: 700 }, 'refund');
  const first = (await refund(system.api)).body;
  await restore();
  system.advance(2 * DAY_MS);

  expect((await refund(await startReplica(system))).body.id).toBe(first.id);
  expect(system.stripe.refunds.list()).toHaveLength(1);
});

it("finds its own lost payment behind pages of another system's", async () => {
  const system = await startSystem({ role: 'api' });
  const { restore } = await backUp(system);
  const first = await payOrders(system.api, 1);
  for (let sales = 0; sales < 250; sales++) system.stripe.charges.create({ amount: 500 });
  await restore();

  expect(await payOrders(await startReplica(system), 1)).toEqual(first);
});

it('checks again after losing its database, as when a replica that was behind is promoted', async () => {
  const system = await startSystem({ role: 'api' });
  const proxy = await startDatabaseProxy(system.database.url);
  const api = await startReplica(system, { DATABASE_URL: proxy.url });
  await api.pay();
  const { restore } = await backUp(system);
  // Through another replica, so that this one has no claim of its own to miss.
  const first = await payOrders(system.api, 4);
  proxy.setDown(true);
  await restore();
  proxy.setDown(false);

  await eventually(async () => expect(await payOrders(api, 4)).toEqual(first));
  expect(charges(system)).toBe(5);
});

it('checks again after a dump was loaded under its open connections', async () => {
  const system = await startSystem({ role: 'api' });
  const replica = await system.replica('api');
  const [api, { connections }] = [system.api.at(replica.url), replica.app.get(Database)];
  await api.pay();
  const { restore } = await backUp(system);
  const first = await payOrders(system.api, 2);
  const { epoch } = connections;
  await restore();

  // A dump makes each table anew. The time of that is in whole seconds.
  await eventually(async () => {
    await system.sql(`CREATE TABLE loaded LIKE deployment; INSERT INTO loaded SELECT * FROM deployment;
      RENAME TABLE deployment TO dropped, loaded TO deployment; DROP TABLE dropped`);
    await api.get('/payments');
    expect(connections.epoch).toBeGreaterThan(epoch);
  }, 250);
  expect(await payOrders(api, 2)).toEqual(first);
  expect(charges(system)).toBe(3);
});

it('does not commit the outcome of a payment whose claim the database has lost', async () => {
  const system = await startSystem({ role: 'api' });
  const proxy = await startDatabaseProxy(system.database.url);
  const replica = await system.replica('api', { DATABASE_URL: proxy.url, ...NO_WAIT });
  const { restore } = await backUp(system);
  const settling = proxy.hold(commitOf('confirm'), 'request');
  const { id } = (await system.api.at(replica.url).pay({}, 'in-flight')).body;
  await settling.reached;
  await restore();
  settling.release();
  await replica.app.get(Runner).drain();

  expect(await system.sql('SELECT source_id FROM postings')).toEqual([]);
  const retry = await (await startReplica(system)).pay({}, 'in-flight');
  expect(retry.body).toMatchObject({ id, status: 'succeeded' });
  expect(charges(system)).toBe(1);
});

it('refuses a commit from before a restore, though the payment has reached its version again', async () => {
  const system = await startSystem({ role: 'api' });
  const proxy = await startDatabaseProxy(system.database.url);
  const replica = await system.replica('api', { DATABASE_URL: proxy.url });
  const creating = system.stripe.hold({ call: 'create', at: 'request' });
  system.stripe.faults.add({ call: 'create', kind: 'drop_reply' });
  const paying = system.api.at(replica.url).pay({ capture_method: 'manual' });
  await creating.reached;
  const { restore } = await backUp(system);
  const authorizing = proxy.hold(commitOf('confirm'), 'request');
  creating.release();
  await authorizing.reached;
  const [{ id, version }] = await system.sql('SELECT id, version FROM payments');
  await restore();
  await system.api.post(`/payments/${id}/cancel`);
  expect(await system.sql('SELECT version, status FROM payments')).toEqual([
    { version, status: 'canceled' },
  ]);

  authorizing.release();
  await paying;

  expect((await system.api.payment(id)).status).toBe('canceled');
});

it('finds with the sweep a restore that cut no connection', async () => {
  const system = await startSystem({ role: 'api' });
  await system.api.pay();
  const { restore } = await backUp(system);
  const { id } = (await system.api.pay()).body;
  await restore();
  await system.reconcile(MINUTE_MS);

  expect((await system.api.payment(id)).status).toBe('succeeded');
});

it('answers 503 to new keys while a recovery cannot finish, on every replica', async () => {
  const system = await startSystem({ role: 'api' });
  const { restore } = await backUp(system);
  const first = await payOrders(system.api, 1);
  await restore();
  system.stripe.faults.add({ ...LISTS_DOWN, call: 'list_disputes' });
  const replicas = [await startReplica(system, NO_WAIT), await startReplica(system, NO_WAIT)];

  for (const api of replicas) {
    expect(await api.pay({}, 'new')).toMatchObject({
      status: 503,
      body: { code: 'recovering', retry: 'same_key' },
    });
  }
  expect((await replicas[0]!.get('/payments/pay_not_back_yet')).body.code).toBe('recovering');
  system.stripe.faults.clear();
  const api = await startReplica(system);
  expect([(await api.pay({}, 'new')).status, await payOrders(api, 1)]).toEqual([201, first]);
  expect(charges(system)).toBe(2);
});

it('takes keys while Stripe cannot be asked, and gives each clash to the money that moved', async () => {
  const system = await startSystem({ role: 'api' });
  const old = (await system.api.pay({ amount: 5000 })).body;
  const { restore } = await backUp(system);
  const byKey = (await system.api.pay({}, 'key')).body;
  const byReference = (await system.api.pay({ reference: 'order' })).body;
  const refund = (api: Api) => api.post(`/payments/${old.id}/refunds`, { amount: 700 }, 'refund');
  const refunded = (await refund(system.api)).body;
  await restore();
  system.advance(2 * DAY_MS);
  system.stripe.faults.add(LISTS_DOWN);
  const replica = await system.replica('api', NO_WAIT);
  const blind = system.api.at(replica.url);
  const retries = [
    await blind.pay({}, 'key'),
    await blind.pay({ reference: 'order' }),
    await refund(blind),
  ];
  await replica.stop();
  expect(retries.map(({ status }) => status)).toEqual([202, 202, 202]);

  system.stripe.faults.clear();
  const api = await startReplica(system);
  await system.reconcile(MINUTE_MS);
  const paid = { id: byKey.id, status: 'succeeded' };
  expect((await api.pay({}, 'key')).body).toMatchObject(paid);
  expect((await api.get(retries[0]!.headers.location)).body).toMatchObject(paid);
  const replaced = { id: retries[1]!.body.id, status: 'canceled', cancellation_reason: 'replaced' };
  // It ends with the first pass that finds the recovery over.
  await eventually(async () => {
    await system.reconcile(MINUTE_MS);
    expect(await api.payment(replaced.id)).toMatchObject(replaced);
  }, 250);
  const { data: events } = (await api.get('/events')).body;
  expect(events.filter(({ data }: any) => data.id === replaced.id)).toMatchObject([
    { type: 'payment.canceled', data: replaced },
  ]);
  expect((await api.pay({ reference: 'order' })).body.payment.id).toBe(byReference.id);
  expect((await refund(api)).body).toMatchObject({
    status: 'succeeded',
    provider_id: refunded.provider_id,
  });
  expect([charges(system), system.stripe.refunds.list().length]).toEqual([3, 1]);
  expect(await system.sql('SELECT id FROM payments WHERE flag IS NOT NULL')).toEqual([]);
});

it("makes the retry of a lost decline its duplicate, though the order's paid try came back first", async () => {
  const system = await startSystem({ role: 'api' });
  const { restore } = await backUp(system);
  const decline = (api: Api) =>
    api.pay({ reference: 'order', payment_method: 'pm_card_chargeDeclined' }, 'first');
  const declined = (await decline(system.api)).body.payment;
  await system.api.pay({ reference: 'order' });
  await restore();
  system.stripe.faults.add(LISTS_DOWN);
  const replica = await system.replica('api', NO_WAIT);
  const retry = await decline(system.api.at(replica.url));
  await replica.stop();

  system.stripe.faults.clear();
  const api = await startReplica(system);
  await system.reconcile(MINUTE_MS);
  expect((await api.get(retry.headers.location)).body.id).toBe(declined.id);
  expect((await api.get('/payments?reference=order')).body.data).toHaveLength(2);
  const { data: events } = (await api.get('/events')).body;
  expect(events.filter(({ data }: any) => data.id === retry.body.id)).toEqual([]);
  expect(charges(system)).toBe(1);
});

it('shows the original for a retry that was announced as replaced before the original came back', async () => {
  const system = await startSystem({ role: 'api' });
  const { restore } = await backUp(system);
  const paid = (await system.api.pay({}, 'key')).body;
  await restore();
  system.stripe.faults.add(LISTS_DOWN);
  const replica = await system.replica('api', NO_WAIT);
  const retry = await system.api.at(replica.url).pay({}, 'key');
  await replica.stop();
  // As when an operator has ended a wait early.
  await system.sql("UPDATE payments SET status = 'canceled', closing = 'replaced'");

  system.stripe.faults.clear();
  const api = await startReplica(system);
  await system.reconcile(MINUTE_MS);
  expect((await api.get(retry.headers.location)).body).toMatchObject({
    id: paid.id,
    status: 'succeeded',
  });
});

it.each([
  ['automatic', 'succeeded'],
  ['manual', 'requires_capture'],
])(
  'keeps and flags a payment of the backup with %s capture, whose order was paid again and came back first',
  async (capture_method, status) => {
    const system = await startSystem({ role: 'api' });
    const create = system.stripe.hold({ call: 'create', at: 'reply' });
    const paying = system.api.pay({ reference: 'order', capture_method });
    await create.reached;
    const { restore } = await backUp(system);
    create.release();
    const first = (await paying).body;
    // As after an earlier restore that nothing noticed.
    await system.sql('UPDATE payments SET reference = NULL');
    system.advance(MINUTE_MS);
    const second = (await system.api.pay({ reference: 'order' })).body;
    await restore();
    await startReplica(system);
    await system.reconcile(MINUTE_MS);

    const rows = `SELECT id, status, flag, TIMESTAMPDIFF(MINUTE, created_at, flagged_at) minutes
      FROM payments ORDER BY created_at`;
    expect(await system.sql(rows)).toEqual([
      { id: first.id, status, flag: expect.stringContaining('may have paid twice'), minutes: 1 },
      { id: second.id, status: 'succeeded', flag: null, minutes: null },
    ]);
  },
);

it('does not fail a payment that the backup holds with no intent, and that was paid', async () => {
  const system = await startSystem({ role: 'api' });
  const create = system.stripe.hold({ call: 'create', at: 'reply' });
  const paying = system.api.pay();
  await create.reached;
  // A later payment and a full check, so that the check's own bookmark could have passed it by.
  system.advance(2 * MINUTE_MS);
  await system.api.pay();
  await system.get(RestoreGuard).audit('default');
  const { restore } = await backUp(system);
  create.release();
  const { id } = (await paying).body;
  await restore();
  system.advance(HOUR_MS);
  await (await system.replica('api')).app.get(Reconciler).pass();

  expect((await system.api.payment(id)).status).toBe('succeeded');
});

it('makes a refund once even when no check has noticed the restore', async () => {
  const system = await startSystem({ role: 'api' });
  const { id } = (await system.api.pay()).body;
  const { restore } = await backUp(system);
  const refund = () => system.api.post(`/payments/${id}/refunds`, { amount: 700 }, 'refund');
  await refund();
  await restore();
  await system.sql('UPDATE restore_checks SET refunds_from = ?', [new Date(Date.now() + DAY_MS)]);

  expect((await refund()).body.status).toBe('succeeded');
  expect(system.stripe.refunds.list()).toHaveLength(1);
});

it('takes an ordinary restart, and an orphaned intent, for no restore', async () => {
  const system = await startSystem({ role: 'api' });
  system.stripe.faults.add({ call: 'create', kind: 'error_after_work' });
  await payOrders(system.api, 3);
  await system.api.pay({ payment_method: 'pm_card_chargeDeclined' });
  system.stripe.calls.clear();
  await (await startReplica(system)).pay();

  expect(system.stripe.calls.counts()).toEqual({
    list_intents: 1,
    list_refunds: 1,
    create: 1,
    confirm: 1,
  });
  expect(await system.sql('SELECT id FROM recoveries')).toEqual([]);
});

it('does not check again just because its pool has grown', async () => {
  const system = await startSystem({ role: 'api' });
  await Promise.all(Array.from({ length: 10 }, () => system.sql('SELECT COUNT(*) FROM payments')));
  await system.api.pay();

  expect(system.stripe.calls.count({ call: 'list' })).toBe(0);
});

it('begins a recovery near the backup, though the shop has made no refund for months', async () => {
  const system = await startSystem({ role: 'api' });
  for (let month = 0; month < 3; month++) {
    await system.api.pay();
    system.advance(30 * DAY_MS);
  }
  await system.api.pay();
  await system.get(RestoreGuard).audit('default');
  const { since: backedUpAt, restore } = await backUp(system);
  await system.api.pay();
  await restore();
  await (await startReplica(system)).pay();

  const [{ since }] = await system.sql('SELECT since FROM recoveries');
  expect((backedUpAt.getTime() - since.getTime()) / DAY_MS).toBeLessThan(1);
});

it('does not open the gate on a `recover` that was cut short', async () => {
  const system = await startSystem({ role: 'api' });
  const { since, restore } = await backUp(system);
  await system.api.pay({}, 'oldest');
  for (let n = 0; n < 11; n++)
    await Promise.all(Array.from({ length: 10 }, () => system.api.pay()));
  await restore();
  system.stripe.faults.add({ call: 'list_intents', kind: 'proxy_503', skip: 1, count: 'always' });
  await expect(system.get(Recovery).recover('default', since)).rejects.toThrow();
  system.stripe.faults.clear();
  await (await startReplica(system)).pay({}, 'oldest');

  expect(system.stripe.charges.list()).toHaveLength(111);
});

it('does not send after a restore a refund that was cancelled and then made again', async () => {
  const system = await startSystem({ role: 'api' });
  const { id } = (await system.api.pay({ amount: 10_000 })).body;
  const hasty = await system.replica('api', NO_WAIT);
  system.stripe.faults.add({ call: 'refund', kind: 'forbidden', count: 'always' });
  const first = await system.api.at(hasty.url).post(`/payments/${id}/refunds`, { amount: 1300 });
  await hasty.stop();
  const { restore } = await backUp(system);
  expect((await system.api.post(`/refunds/${first.body.id}/cancel`)).status).toBe(200);
  system.stripe.faults.clear();
  expect((await system.api.post(`/payments/${id}/refunds`, { amount: 1300 })).status).toBe(201);
  await restore();
  system.advance(10 * MINUTE_MS);
  await (await system.replica('api')).app.get(Reconciler).pass();

  expect(system.stripe.refunds.list().map(({ amount }) => amount)).toEqual([1300]);
});

it('moves the sweep on with a key that may not read refunds', async () => {
  const system = await startSystem({ role: 'api' });
  system.stripe.faults.add({ call: 'list_refunds', kind: 'forbidden', count: 'always' });
  await system.api.pay();
  await system.reconcile(MINUTE_MS);

  expect(await system.sql("SELECT last_error FROM jobs WHERE id = 'sweep:default'")).toEqual([
    { last_error: null },
  ]);
});

it('does not announce as cancelled the retry of a payment that was paid', async () => {
  const system = await startSystem({ role: 'api' });
  const { restore } = await backUp(system);
  await system.api.pay({ reference: 'order' }, 'key');
  await restore();
  system.stripe.faults.add({ call: 'list', kind: 'proxy_503', count: 'always' });
  const blind = await system.replica('api', NO_WAIT);
  await system.api.at(blind.url).pay({ reference: 'order' }, 'key');
  await blind.stop();
  system.stripe.faults.clear();
  const api = await startReplica(system);
  await api.pay({ reference: 'order' }, 'key');

  expect.soft(await system.sql('SELECT type FROM events')).toEqual([{ type: 'payment.succeeded' }]);
  expect((await api.get('/payments?reference=order')).body.data[0].status).toBe('succeeded');
});

it('does not fail a payment whose secret a shopper still holds, when the backup lacks only its attach', async () => {
  const system = await startSystem({ role: 'api' });
  const create = system.stripe.hold({ call: 'create', at: 'reply' });
  const paying = system.api.pay({ payment_method: undefined });
  await create.reached;
  const { restore } = await backUp(system);
  create.release();
  const { id, provider_id, client_secret } = (await paying).body;
  expect(client_secret).toBeTruthy();
  await restore();
  system.advance(10 * MINUTE_MS);
  await (await system.replica('api')).app.get(Reconciler).pass();

  const states = [await system.api.payment(id), system.stripe.intents.get({ id: provider_id })];
  expect(states.map(({ status }) => status)).not.toEqual(['failed', 'requires_payment_method']);
});

it('finishes a recovery at the first attempt under a rate limit', async () => {
  const system = await startSystem({ role: 'api' });
  const { restore } = await backUp(system);
  for (const { body } of await Promise.all(Array.from({ length: 60 }, () => system.api.pay()))) {
    system.stripe.disputes.open({ intent: body.provider_id });
  }
  await restore();
  system.stripe.limits.set({ perSecond: 50 });
  const api = await startReplica(system);
  await eventually(async () => expect((await api.pay({}, 'new')).status).toBe(201));

  expect(await system.sql('SELECT attempts FROM recoveries')).toEqual([{ attempts: 1 }]);
});

it('takes payments again after a restore, with a key that may not read refunds', async () => {
  const system = await startSystem({ role: 'api' });
  system.stripe.faults.add({ call: 'list_refunds', kind: 'forbidden', count: 'always' });
  const { restore } = await backUp(system);
  const first = await payOrders(system.api, 1);
  await restore();
  const api = await startReplica(system);

  expect([(await api.pay()).status, await payOrders(api, 1)]).toEqual([201, first]);
});

it('takes an intent whose metadata was edited for no loss', async () => {
  const system = await startSystem({ role: 'api' });
  const { provider_id } = (await system.api.pay()).body;
  const edit = await fetch(`${system.stripe.url}/v1/payment_intents/${provider_id}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${system.stripe.secretKey}` },
    body: new URLSearchParams({ 'metadata[payonce_payment]': 'pay_typo' }),
  });

  expect([edit.status, (await (await startReplica(system)).pay()).status]).toEqual([200, 201]);
  expect(await system.sql('SELECT id FROM recoveries')).toEqual([]);
});
