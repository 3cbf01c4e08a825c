import { describe, expect, it, vi } from 'vitest';
import { Tenants } from '#access';
import { DAY_MS, digest, HOUR_MS, MINUTE_MS } from '#core';
import { Database } from '#db';
import { Runner } from '#operations';
import { Checkpoints, Recovery, RestoreGuard } from '#payments';
import { REQUEST } from '#providers';
import { skipRestoreWait } from '../../apps/server/src/dev/skip-restore-wait.js';
import type { Api } from '../support/api.js';
import { backUp } from '../support/backup.js';
import { openExceptions } from '../support/finance.js';
import { eventually, startSystem, type System, useSystem } from '../support/system.js';

const METRICS_TOKEN = 'a-token-for-the-metrics';
const OPTIONS = { role: 'api', paypal: true, dailyReports: false, env: { METRICS_TOKEN } } as const;
const PAYPAL = { amount: 1999, currency: 'usd', provider: 'paypal', return_url: 'https://a.test' };
const NO_WAIT = { REQUEST_WAIT_SECONDS: '0' };
const PAST_THE_LAG_MS = 3.5 * HOUR_MS;
const HELD = { status: 503, body: { code: 'recovering' } };

const open = (api: Api, fields: object = {}, key?: string) =>
  api.post('/payments', { ...PAYPAL, ...fields }, key);

/** The shopper approves, and comes back to the shop. */
async function approve(system: System, api: Api, payment: any, funding?: 'echeck') {
  system.paypal.approve(payment.provider_id, funding);
  return api.payment(payment.id);
}

async function pay(system: System, fields: object = {}, key?: string, api = system.api) {
  const paid = await approve(system, api, (await open(api, fields, key)).body);
  expect(paid.status).toBe('capture_method' in fields ? 'requires_capture' : 'succeeded');
  return paid;
}

/** With no events, as when no webhook is registered, only Transaction Search can show a lost payment. */
async function startWithoutEvents() {
  const system = await startSystem(OPTIONS);
  system.paypal.settings.configure({ listsEventsWithoutWebhook: false });
  return system;
}

/** Its restore also ends the first replica's connections, as a real one would. */
async function backUpServer(system: System) {
  const { restore } = await backUp(system);
  return { restore: () => restore().then(() => system.get(Database).connections.retire()) };
}

/** Gives a new replica when its checks have passed or failed, however busy the machine is. */
async function restart(system: System, env = {}) {
  const { app, url } = await system.replica('api', env);
  const guard = app.get(RestoreGuard);
  await Promise.allSettled([guard.require('paypal'), guard.require('default')]);
  return system.api.at(url);
}

const charges = ({ paypal, stripe }: System) =>
  paypal.captures.list({}).length + stripe.charges.list().length;
const notes = async (system: System) =>
  (await openExceptions(system, 'paypal')).map(({ ours }: any) => ours.note);
const metrics = async (api: Api) => (await api.as(METRICS_TOKEN).get('/metrics')).text;

it('holds back a second charge until PayPal lists the lost payment, and then takes it back', async () => {
  const system = await startWithoutEvents();
  const other = await system.apiFor({ role: 'merchant', tenant: 'linked-later' });
  const old = await pay(system, {}, 'old');
  const { restore } = await backUpServer(system);
  const order = { reference: 'order-1' };
  const lost = await pay(system, order, 'lost');
  const postings = () => system.sql('SELECT 1 FROM postings WHERE source_id = ?', [lost.id]);
  const posted = await postings();
  await system.get(Tenants).link('linked-later', 'paypal');
  await pay(system, order, undefined, other);
  await restore();
  const api = await restart(system);

  const retry = await open(api, order, 'lost');
  expect(retry).toMatchObject({ ...HELD, headers: { 'retry-after': '300' } });
  expect(retry.body.detail).toMatch(/until PayPal does, at about \d{4}-/);
  expect(await open(api, order)).toMatchObject(HELD);
  expect(await api.pay(order)).toMatchObject(HELD);
  expect(await api.get(`/payments/${lost.id}`)).toMatchObject(HELD);
  expect(await other.at(api.url).pay(order)).toMatchObject(HELD);
  expect(charges(system)).toBe(3);

  expect((await open(api, {}, 'old')).body.id).toBe(old.id);
  expect((await api.post(`/payments/${old.id}/refunds`)).body.status).toBe('succeeded');
  expect((await api.pay()).body.status).toBe('succeeded');

  await system.reconcile(HOUR_MS);
  expect(system.logs.join()).toContain('The database has been set back');
  expect(await metrics(api)).toContain('payonce_restore_wait_end_timestamp_seconds{');
  expect(await openExceptions(system, 'paypal')).toMatchObject([
    {
      ours: { status: 'waiting', note: expect.stringMatching(/UTC, new PayPal payments are held/) },
    },
  ]);
  expect(await open(await restart(system), order, 'lost')).toMatchObject(HELD);

  await system.reconcile(PAST_THE_LAG_MS);
  await system.reconcile(MINUTE_MS);
  const { id, provider_id, charge_id } = lost;
  expect((await open(api, order, 'lost')).body).toMatchObject({ id, provider_id, charge_id });
  expect((await open(api, order)).body.code).toBe('reference_in_use');
  expect((await api.pay(order)).body.code).toBe('reference_in_use');
  expect((await other.at(api.url).pay(order)).body.code).toBe('reference_in_use');
  expect([await postings(), posted.length > 0]).toEqual([posted, true]);
  expect(await notes(system)).toEqual([expect.stringContaining('2 payments and 0 refunds')]);
  expect(await metrics(api)).not.toContain('payonce_restore_wait_end_timestamp_seconds{');
  expect(charges(system)).toBe(4);
  await pay(system, { reference: 'order-2' }, undefined, await restart(system));
});

it("takes back at once what PayPal's events name: a payment, its refund and a hold", async () => {
  const system = await startSystem(OPTIONS);
  const { restore } = await backUpServer(system);
  const paid = await pay(system, { reference: 'order-1' }, 'paid');
  const refund = (api: Api) => api.post(`/payments/${paid.id}/refunds`, { amount: 700 }, 'refund');
  const refunded = (await refund(system.api)).body;
  const hold = await pay(system, { capture_method: 'manual' });
  await restore();
  const api = await restart(system);

  expect((await open(api, { reference: 'order-1' }, 'paid')).body.id).toBe(paid.id);
  expect((await refund(api)).body.id).toBe(refunded.id);
  expect((await api.post(`/payments/${hold.id}/capture`)).body.status).toBe('succeeded');
  expect([charges(system), system.paypal.refunds.list({}).length]).toEqual([2, 1]);
  // Events prove nothing about what they do not name.
  expect(await open(api)).toMatchObject(HELD);
});

it('takes back a hold that no event names before the wait ends, and voids that of an unfinished payment', async () => {
  const system = await startWithoutEvents();
  const { paypal } = system;
  const { restore } = await backUpServer(system);
  const order = { reference: 'order-1', capture_method: 'manual' };
  const hold = await pay(system, order, 'hold');
  const unfinished = (await open(system.api)).body;
  await restore();
  paypal.approve(unfinished.provider_id);
  paypal.orders.authorize({ id: unfinished.provider_id });
  const api = await restart(system);

  await system.reconcile(2 * HOUR_MS);
  await system.reconcile(2 * HOUR_MS);

  expect(paypal.authorizations.list({}).map(({ status }) => status)).toEqual(['CREATED', 'VOIDED']);
  expect((await api.pay({ reference: 'order-1' })).body.code).toBe('reference_in_use');
  expect((await open(api, order, 'hold')).body.id).toBe(hold.id);
  expect((await api.post(`/payments/${hold.id}/capture`)).body.status).toBe('succeeded');
  expect(charges(system)).toBe(1);
});

it('takes back and flags a hold whose order PayPal no longer shows', async () => {
  const system = await startWithoutEvents();
  system.paypal.settings.configure({ completedOrderReadableMs: HOUR_MS });
  const { restore } = await backUpServer(system);
  const hold = await pay(system, { capture_method: 'manual' });
  const canceled = await pay(system, { capture_method: 'manual' });
  await system.api.post(`/payments/${canceled.id}/cancel`);
  await restore();
  const api = await restart(system);

  await system.reconcile(2 * HOUR_MS);
  await system.reconcile(2 * HOUR_MS);

  expect(await api.payment(hold.id)).toMatchObject({ status: 'requires_capture', flagged: true });
  expect((await api.get(`/payments/${canceled.id}`)).status).toBe(404);
  expect((await api.post(`/payments/${hold.id}/capture`)).body.status).toBe('succeeded');
  expect(charges(system)).toBe(1);
});

it('finds the hold of an order that is open in the backup, when PayPal no longer shows the order', async () => {
  const system = await startWithoutEvents();
  const { paypal } = system;
  paypal.settings.configure({ completedOrderReadableMs: 0 });
  const manual = (await open(system.api, { capture_method: 'manual' })).body;
  const immediate = (await open(system.api)).body;
  const { restore } = await backUpServer(system);
  await approve(system, system.api, manual);
  paypal.approve(immediate.provider_id);
  paypal.orders.authorize({ id: immediate.provider_id });
  await restore();
  const api = await restart(system);

  await system.reconcile(2 * HOUR_MS);
  await system.reconcile(2 * HOUR_MS);

  expect(await api.payment(manual.id)).toMatchObject({ status: 'requires_capture' });
  expect(paypal.authorizations.list({}).map(({ status }) => status)).toEqual(['CREATED', 'VOIDED']);
  expect((await api.post(`/payments/${manual.id}/capture`)).body.status).toBe('succeeded');
  expect(charges(system)).toBe(1);
});

it('leaves no hold standing whose capture was declined, or whose authorise lands after the recovery', async () => {
  const system = await startSystem(OPTIONS);
  const { paypal, api: before } = system;
  const { restore } = await backUpServer(system);
  const declined = (await open(before)).body;
  paypal.approve(declined.provider_id, 'capture_declined');
  paypal.faults.add({ call: 'void', kind: 'drop_request', count: 'always' });
  await before.payment(declined.id);
  const late = [(await open(before)).body, (await open(before, { capture_method: 'manual' })).body];
  for (const { provider_id } of late) paypal.approve(provider_id);
  await restore();
  paypal.faults.clear();
  const api = await restart(system);
  const holds = () => paypal.authorizations.list({}).map(({ status }) => status);
  expect(holds()).toEqual(['VOIDED']);

  for (const { provider_id: id } of late) paypal.orders.authorize({ id });
  await system.reconcile(PAST_THE_LAG_MS);

  expect(holds()).toEqual(['VOIDED', 'VOIDED', 'CREATED']);
  expect((await api.payment(late[1].id)).status).toBe('requires_capture');
});

it.each([
  ['during the wait', false],
  ['after its payment has ended', true],
])('voids the hold of an expired order whose lost authorise lands %s', async (_, hasEnded) => {
  const env = { ...OPTIONS.env, SHOPPER_WAIT_SECONDS: '60' };
  const system = await startSystem({ ...OPTIONS, env });
  const { paypal } = system;
  const { id, provider_id } = (await open(system.api, { reference: 'order' })).body;
  const { restore } = await backUpServer(system);
  await pay(system);
  paypal.approve(provider_id);
  await restore();
  system.advance(2 * MINUTE_MS);
  const api = await restart(system);

  if (hasEnded) {
    // As when an operator accepts the risk.
    await system.sql('UPDATE restore_waits SET finished_at = started_at');
    await eventually(async () => {
      await system.reconcile(MINUTE_MS);
      expect((await api.payment(id)).status).toBe('canceled');
    }, 250);
    paypal.settings.configure({ listsEventsWithoutWebhook: false });
  }
  paypal.orders.authorize({ id: provider_id });
  for (let pass = 0; pass < 3; pass++) await system.reconcile(2 * HOUR_MS);

  expect(paypal.authorizations.list({ order: provider_id })).toMatchObject([{ status: 'VOIDED' }]);
  expect(await api.payment(id)).toMatchObject({ status: 'canceled', flagged: false });
});

it('keeps the hold of a live payment that is authorised while a recovery reads its order', async () => {
  const system = await startSystem(OPTIONS);
  const { paypal, api } = system;
  const otherReplica = await restart(system);
  const payment = (await open(api, { capture_method: 'manual' })).body;
  // The row learns who the payer is, which leaves a later read nothing to commit.
  paypal.approve(payment.provider_id, 'action_required');
  expect((await api.payment(payment.id)).status).toBe('requires_action');
  paypal.approve(payment.provider_id, 'action_required');
  const firstRead = paypal.hold({ call: 'retrieve', at: 'reply' });
  const recovery = system.get(Recovery).recover('paypal', new Date(payment.created_at));
  await firstRead.reached;
  // The second read shows no approval, as an outdated reply would, so it changes nothing.
  expect(() => paypal.orders.authorize({ id: payment.provider_id })).toThrow('must return');
  const secondRead = paypal.hold({ call: 'retrieve', at: 'reply' });
  firstRead.release();
  await secondRead.reached;

  expect((await approve(system, otherReplica, payment)).status).toBe('requires_capture');
  secondRead.release();
  await recovery;

  expect(paypal.authorizations.list({})).toMatchObject([{ status: 'CREATED' }]);
});

it('goes on waiting while PayPal fails to show one lost payment, and takes the others back', async () => {
  const system = await startWithoutEvents();
  await pay(system);
  const { restore } = await backUpServer(system);
  const failing = await pay(system, { reference: 'order-1' }, 'failing');
  const hold = { reference: 'order-2', capture_method: 'manual' };
  const other = await pay(system, hold, 'other');
  const refund = (await system.api.post(`/payments/${failing.id}/refunds`, {}, 'refund')).body;
  await restore();
  const api = await restart(system);
  const objectId = failing.provider_id;
  system.paypal.faults.add({ call: 'retrieve', kind: 'proxy_503', objectId, count: 'always' });

  await system.reconcile(HOUR_MS);
  await system.reconcile(PAST_THE_LAG_MS);
  await system.reconcile(MINUTE_MS);
  expect((await open(api, hold, 'other')).body.id).toBe(other.id);
  expect(await open(api, { reference: 'order-1' }, 'failing')).toMatchObject(HELD);

  system.paypal.faults.clear();
  await system.reconcile(5 * MINUTE_MS);
  await system.reconcile(MINUTE_MS);
  expect((await open(api, { reference: 'order-1' }, 'failing')).body.id).toBe(failing.id);
  expect((await api.post(`/payments/${failing.id}/refunds`, {}, 'refund')).body.id).toBe(refund.id);
  expect(await notes(system)).toEqual([expect.stringMatching(/2 payments and 1 refunds\.$/)]);
  expect([charges(system), system.paypal.refunds.list({}).length]).toEqual([2, 1]);
});

it('neither ends nor replaces an order that is open in the backup while PayPal fails to show it', async () => {
  const env = { ...OPTIONS.env, SHOPPER_WAIT_SECONDS: '60' };
  const system = await startSystem({ ...OPTIONS, env });
  const order = { reference: 'order-1' };
  const payment = (await open(system.api, order)).body;
  const { restore } = await backUpServer(system);
  await approve(system, system.api, payment);
  const objectId = payment.provider_id;
  system.paypal.faults.add({ call: 'retrieve', kind: 'proxy_503', objectId, count: 'always' });
  await restore();
  const api = await restart(system, NO_WAIT);

  await system.reconcile(HOUR_MS);
  expect((await api.payment(payment.id)).status).toBe('requires_action');
  expect(await api.pay(order)).toMatchObject(HELD);

  system.paypal.faults.clear();
  await system.reconcile(5 * MINUTE_MS);
  expect(await api.payment(payment.id)).toMatchObject({ status: 'succeeded', flagged: false });
  await system.reconcile(PAST_THE_LAG_MS);
  await system.reconcile(MINUTE_MS);
  expect((await api.pay(order)).body.code).toBe('reference_in_use');
  expect(charges(system)).toBe(1);
});

it('does not let PayPal pay an order whose card payment was lost', async () => {
  const system = await startSystem(OPTIONS);
  const order = { reference: 'order-1' };
  const oldTab = (await open(system.api, order)).body;
  const { restore } = await backUpServer(system);
  const card = (await system.api.pay(order)).body;
  await restore();
  system.stripe.faults.add({ call: 'list', kind: 'proxy_503', count: 'always' });
  const api = await restart(system, NO_WAIT);

  expect((await approve(system, api, oldTab)).status).not.toBe('succeeded');
  system.stripe.faults.clear();
  await eventually(async () => {
    await system.reconcile(MINUTE_MS);
    expect((await api.payment(oldTab.id)).status).toBe('canceled');
  });
  expect((await open(api, order)).body).toMatchObject({
    code: 'reference_in_use',
    payment: { id: card.id },
  });
  expect(system.paypal.authorizations.list({})).toEqual([]);
  expect(charges(system)).toBe(1);
});

it("makes the retry of a lost decline its duplicate, though PayPal's payment for the order came back first", async () => {
  const system = await startSystem(OPTIONS);
  const { restore } = await backUpServer(system);
  const order = { reference: 'order' };
  const decline = (api: Api) =>
    api.pay({ ...order, payment_method: 'pm_card_chargeDeclined' }, 'first');
  const declined = (await decline(system.api)).body.payment;
  const paid = await pay(system, order);
  await restore();
  system.stripe.faults.add({ call: 'list', kind: 'proxy_503', count: 'always' });
  system.paypal.faults.add({ kind: 'proxy_503', count: 'always' });
  const retry = await decline(await restart(system, NO_WAIT));
  expect(retry.status).toBe(202);

  system.paypal.faults.clear();
  expect((await (await restart(system, NO_WAIT)).payment(paid.id)).status).toBe('succeeded');
  await system.reconcile(MINUTE_MS);
  system.stripe.faults.clear();
  const api = await restart(system);
  await system.reconcile(MINUTE_MS);

  expect((await api.get(retry.headers.location)).body.id).toBe(declined.id);
  const { data: events } = (await api.get('/events')).body;
  expect(events.filter(({ data }: any) => data.id === retry.body.id)).toEqual([]);
  expect(charges(system)).toBe(1);
});

it('does not charge a reopened order whose replacement was paid and lost', async () => {
  const system = await startWithoutEvents();
  const order = { reference: 'order-1' };
  const oldTab = (await open(system.api, order)).body;
  const { restore } = await backUpServer(system);
  const lost = await pay(system, order);
  await restore();
  const api = await restart(system, NO_WAIT);

  await approve(system, api, oldTab);
  await eventually(async () => expect((await api.payment(oldTab.id)).status).toBe('pending'));
  await system.reconcile(HOUR_MS);
  await system.reconcile(PAST_THE_LAG_MS);
  expect((await api.payment(oldTab.id)).status).toBe('failed');
  expect(await api.payment(lost.id)).toMatchObject({ status: 'succeeded', ...order });
  expect(charges(system)).toBe(1);
});

it.each([
  ['at once', 0, null],
  ['after its order has expired', DAY_MS, null],
  ['when PayPal no longer shows the order', DAY_MS, HOUR_MS],
])('finds the capture of an order that is open in the backup, %s', async (_, ageMs, readableMs) => {
  const system = await startWithoutEvents();
  system.paypal.settings.configure({ completedOrderReadableMs: readableMs });
  const payment = (await open(system.api, { reference: 'order-1' })).body;
  const { restore } = await backUpServer(system);
  const { charge_id } = await approve(system, system.api, payment);
  await restore();
  system.advance(ageMs);
  const api = await restart(system);

  expect(await api.pay({ reference: 'order-1' })).toMatchObject(HELD);
  expect(await system.sql('SELECT status, charge_id, flag FROM payments')).toEqual([
    { status: 'succeeded', charge_id, flag: null },
  ]);
});

it.each(['not_found', 'new_order'] as const)(
  'waits on a backup whose next key may be forgotten, when PayPal answers it with %s',
  async (repeatedCreateOfExpired) => {
    const system = await startWithoutEvents();
    system.paypal.settings.configure({ repeatedCreateOfExpired });
    const { restore } = await backUpServer(system);
    const early = await pay(system);
    system.advance(4 * HOUR_MS);
    const late = await approve(system, system.api, (await open(system.api)).body, 'echeck');
    await restore();
    const api = await restart(system);

    expect(await api.get(`/payments/${late.id}`)).toMatchObject(HELD);
    expect((await api.payment(early.id)).status).toBe('succeeded');
    await system.reconcile();
    await system.reconcile(PAST_THE_LAG_MS);
    expect((await api.payment(late.id)).status).toBe('processing');
    expect((await open(api)).status).toBe(201);
  },
);

it('sends nothing that could be a second charge while PayPal is down at the start', async () => {
  const system = await startWithoutEvents();
  const other = await system.apiFor({ role: 'merchant', tenant: 'linked-later' });
  const { restore } = await backUpServer(system);
  const order = { reference: 'order-1' };
  const lost = await pay(system, order);
  await system.get(Tenants).link('linked-later', 'paypal');
  await pay(system, order, undefined, other);
  await restore();
  system.paypal.faults.add({ call: 'checkpoint', kind: 'proxy_503', count: 'always' });
  const api = await restart(system, NO_WAIT);

  const card = await api.pay(order);
  expect(card).toMatchObject({ status: 202, body: { status: 'pending' } });
  const unlinked = other.at(api.url);
  const otherCard = await unlinked.pay(order);
  for (const shop of [api, unlinked]) {
    const { id } = (await shop.pay()).body;
    await eventually(async () => expect((await shop.payment(id)).status).toBe('succeeded'));
  }
  expect((await unlinked.payment(otherCard.body.id)).status).toBe('pending');
  system.paypal.faults.clear();
  await system.reconcile(HOUR_MS);
  expect((await api.payment(card.body.id)).status).toBe('pending');
  await system.reconcile(PAST_THE_LAG_MS);
  // A replica sees within a second that the wait has ended.
  await eventually(async () => {
    await system.reconcile(MINUTE_MS);
    expect((await api.payment(card.body.id)).status).toBe('canceled');
    expect((await unlinked.payment(otherCard.body.id)).status).toBe('canceled');
  }, 250);
  expect(await api.payment(lost.id)).toMatchObject({ status: 'succeeded', ...order });
  expect(charges(system)).toBe(4);
});

it('waits on while Transaction Search fails, until an operator accepts the risk', async () => {
  const system = await startWithoutEvents();
  const { restore } = await backUpServer(system);
  const order = { reference: 'order-1' };
  const lost = await pay(system, order);
  await restore();
  const recover = (...flags: string[]) => system.command(['recover', '--account=paypal', ...flags]);
  const accept = () => recover('--accept-risk=The sale is on');
  expect((await accept()).stderr).toContain('no risk to accept');

  const { stdout } = await recover();
  expect(stdout).toMatch(/does not yet list.*\n.*held back until about/);
  system.paypal.faults.add({ call: 'list_transactions', kind: 'refuse', count: 'always' });
  await system.reconcile(PAST_THE_LAG_MS);
  expect(await system.api.pay(order)).toMatchObject(HELD);

  expect((await accept()).code).toBe(0);
  const audited = "SELECT account FROM audit_entries WHERE action = 'recovery.accept_risk'";
  expect(await system.sql(audited)).toEqual([{ account: 'paypal' }]);
  expect((await (await restart(system)).pay(order)).body.status).toBe('succeeded');
  system.paypal.faults.clear();
  await system.reconcile(10 * MINUTE_MS);
  await system.reconcile(MINUTE_MS);
  expect((await system.api.payment(lost.id)).status).toBe('succeeded');
  expect(await notes(system)).toContainEqual(expect.stringContaining('may have paid twice'));
});

it.each([
  ['a day ago', 0, DAY_MS],
  ['a moment ago', DAY_MS, 0],
])(
  "notices a backup from before the account's first start, if it was paid %s",
  async (_, beforeMs, afterMs) => {
    const system = await startWithoutEvents();
    const { restore } = await backUpServer(system);
    system.advance(beforeMs);
    await pay(system, { reference: 'order-1' });
    await restore();
    await system.sql('DELETE FROM checkpoints');
    system.advance(afterMs);

    expect(await (await restart(system)).pay({ reference: 'order-1' })).toMatchObject(HELD);
  },
);

it('waits for nothing on a new account, and for about an hour after a long stop', async () => {
  const system = await startWithoutEvents();
  await system.sql('DELETE FROM checkpoints');
  system.advance(DAY_MS);
  await pay(system, {}, undefined, await restart(system));

  system.advance(DAY_MS);
  system.get(Database).connections.retire();
  expect(await open(await restart(system))).toMatchObject(HELD);
  await system.reconcile(70 * MINUTE_MS);
  expect((await open(system.api)).status).toBe(201);
});

it("excuses the development system's sandbox from that wait, and never a live account", async () => {
  const system = await startSystem(OPTIONS);
  await open(system.api);
  const pinAs = (isLive: boolean) =>
    system.sql('UPDATE provider_accounts SET livemode = ?', [isLive]);
  const openAfterStop = async (isLive: boolean) => {
    system.advance(DAY_MS);
    await pinAs(isLive);
    await skipRestoreWait(system.get(Database), system.clock.now());
    await pinAs(false);
    return open(await restart(system));
  };

  expect((await openAfterStop(false)).status).toBe(201);
  expect(await openAfterStop(true)).toMatchObject(HELD);
});

it('waits for the whole lag after an old backup, if a lost hold was captured a moment ago', async () => {
  const system = await startWithoutEvents();
  const { restore } = await backUpServer(system);
  const hold = await pay(system, { reference: 'order-1', capture_method: 'manual' });
  system.advance(DAY_MS);
  await system.api.post(`/payments/${hold.id}/capture`);
  await restore();
  const api = await restart(system);

  await system.reconcile(2 * HOUR_MS);
  expect(await api.pay({ reference: 'order-1' })).toMatchObject(HELD);
});

it('recovers from the time of a backup that was made in the middle of a stamp', async () => {
  const system = await startSystem(OPTIONS);
  await system.sql('UPDATE checkpoints SET is_confirmed = FALSE');
  const { restore } = await backUpServer(system);
  const hold = await pay(system, { capture_method: 'manual' });
  system.advance(HOUR_MS);
  await restore();

  expect((await (await restart(system)).payment(hold.id)).status).toBe('requires_capture');
});

it('finds by its routine comparison a loss that no checkpoint shows', async () => {
  const system = await startWithoutEvents();
  const { restore } = await backUpServer(system);
  const lost = await pay(system, { reference: 'order-1' });
  await restore();
  // As in a backup from before the account was set up, whose first key PayPal has forgotten.
  await system.sql('DELETE FROM checkpoints');
  system.advance(DAY_MS);
  system.paypal.settings.configure({ completedOrderReadableMs: HOUR_MS });
  system.paypal.faults.add({ call: 'list_transactions', kind: 'proxy_503', count: 'always' });
  const api = await restart(system);
  expect((await api.get(`/payments/${lost.id}`)).status).toBe(404);
  system.paypal.faults.clear();

  await system.reconcile();
  expect((await api.payment(lost.id)).status).toBe('succeeded');
  expect((await system.get(Recovery).recover('paypal')).waiting_until).toBeInstanceOf(Date);
  await system.reconcile(MINUTE_MS);
  expect(await notes(system)).toContainEqual(expect.stringContaining('from its capture alone'));
});

it.each([true, false])(
  'notices a restore that cut no connection, though its first lost key holds a stored error (storesDebugIds: %s)',
  async (storesDebugIds) => {
    const system = await startWithoutEvents();
    system.paypal.settings.configure({ storesErrors: true, storesDebugIds });
    const { restore } = await backUp(system);
    system.paypal.faults.add({ call: 'checkpoint', kind: 'error_before_work' });
    await pay(system);
    await restore();

    await system.reconcile();
    expect(await open(system.api)).toMatchObject(HELD);
  },
);

it('notices a restore whose first lost key was given up, though PayPal had stored nothing under it', async () => {
  const system = await startWithoutEvents();
  const { restore } = await backUpServer(system);
  const { nonce } = await system.get(Checkpoints).read('paypal');
  await system.sql('UPDATE checkpoints SET nonce = ?', [digest(nonce)]);
  await pay(system);
  await restore();

  expect(await open(await restart(system))).toMatchObject(HELD);
});

describe('with no stamp lost', () => {
  const system = useSystem(OPTIONS);
  const waits = () => system.sql('SELECT id FROM restore_waits');

  it('waits for nothing after a restart, though no payment was made for hours', async () => {
    await pay(system);
    await system.reconcile(DAY_MS);
    const api = await restart(system);

    await pay(system, { reference: 'restart-1' }, undefined, api);
    expect((await api.pay({ reference: 'restart-2' })).body.status).toBe('succeeded');
    expect(await waits()).toEqual([]);
  });

  it('keeps its key through an outage whose errors PayPal does not store', async () => {
    const checkpoints = system.get(Checkpoints);
    const { nonce } = await checkpoints.read('paypal');
    system.paypal.faults.add({ call: 'checkpoint', kind: 'error_before_work', count: 'always' });
    await expect(checkpoints.stamp('paypal', REQUEST)).rejects.toThrow('500');
    system.paypal.faults.clear();

    expect((await checkpoints.read('paypal')).stampKey).toBe(nonce);
    await pay(system);
    expect(await waits()).toEqual([]);
  });

  it('waits for nothing after an outage that outlasts the order of an unanswered stamp', async () => {
    const { repeatedCreateOfExpired } = system.paypal.settings.get();
    system.paypal.settings.configure({ repeatedCreateOfExpired: 'not_found' });
    system.paypal.faults.add({ call: 'checkpoint', kind: 'drop_reply', count: 'always' });
    await expect(system.get(Checkpoints).stamp('paypal', REQUEST)).rejects.toThrow();
    await system.reconcile(4 * HOUR_MS);
    system.paypal.faults.clear();

    await pay(system);
    system.paypal.settings.configure({ repeatedCreateOfExpired });
    expect(await waits()).toEqual([]);
  });

  it('authorises only once its stamp is answered, which another replica may finish', async () => {
    const api = await restart(system);
    const [first, second] = [(await open(system.api)).body, (await open(api)).body];
    const stamping = system.paypal.hold({ call: 'checkpoint', at: 'reply' });
    const paying = approve(system, system.api, first);
    await stamping.reached;
    expect(system.paypal.authorizations.list({ order: first.provider_id })).toEqual([]);

    expect((await approve(system, api, second)).status).toBe('succeeded');
    stamping.release();
    await paying;
    await eventually(async () => expect((await api.payment(first.id)).status).toBe('succeeded'));
    expect(await waits()).toEqual([]);
  });

  it('shares stamps between payments, on two replicas at once and through a lost reply', async () => {
    const apis = [system.api, await restart(system)];
    const on = (n: number) => apis[n % 2]!;
    const opened = await Promise.all(Array.from({ length: 12 }, (_, n) => open(on(n))));
    const number = async () => (await system.sql('SELECT number FROM checkpoints'))[0].number;
    const before = await number();
    system.paypal.faults.add({ call: 'checkpoint', kind: 'drop_reply' });
    const stamping = system.paypal.hold({ call: 'checkpoint', at: 'request' });
    const paying = Promise.all(opened.map(({ body }, n) => approve(system, on(n), body)));
    const unapproved = "SELECT id FROM payments WHERE status = 'requires_action' AND id IN (?)";
    const ids = opened.map(({ body }) => body.id);
    await eventually(async () => expect(await system.sql(unapproved, [ids])).toEqual([]));
    stamping.release();
    await paying;

    await eventually(async () => {
      await system.reconcile(MINUTE_MS);
      for (const { body } of opened)
        expect((await on(0).payment(body.id)).status).toBe('succeeded');
    });
    expect((await number()) - before).toBeLessThan(opened.length);
    expect(await waits()).toEqual([]);
  });

  it('does not authorise a payment that a restore takes away just before its stamp', async () => {
    const { restore } = await backUp(system);
    const payment = (await open(system.api)).body;
    const checkpoints = system.get(Checkpoints);
    vi.spyOn(checkpoints, 'stamp').mockImplementationOnce(async (...call) => {
      await restore();
      return checkpoints.stamp(...call);
    });
    await approve(system, system.api, payment);
    await system.get(Runner).drain();

    expect(await system.sql('SELECT 1 FROM payments WHERE id = ?', [payment.id])).toEqual([]);
    expect(system.paypal.authorizations.list({ order: payment.provider_id })).toEqual([]);
    expect(await waits()).toEqual([]);
  });

  it("gives a lost refund's key the same refund, with no wait", async () => {
    const { id, charge_id: capture } = await pay(system);
    const { restore } = await backUp(system);
    const refund = (api: Api) => api.post(`/payments/${id}/refunds`, { amount: 700 }, 'refund');
    await refund(system.api);
    await restore();

    expect((await refund(await restart(system))).body.status).toBe('succeeded');
    expect(system.paypal.refunds.list({ capture })).toHaveLength(1);
    expect(await waits()).toEqual([]);
  });
});
