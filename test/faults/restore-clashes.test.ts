import { describe, expect, it } from 'vitest';
import { after, HOUR_MS, MINUTE_MS } from '#core';
import { Runner } from '#operations';
import { Recovery, RestoreGuard } from '#payments';
import { backUp } from '../support/backup.js';
import { CHALLENGED } from '../support/checkout.js';
import { readFeed } from '../support/events.js';
import { OldShop } from '../support/old-shop.js';
import { eventually, startSystem, type System } from '../support/system.js';

const ORDER = { reference: 'order' };
const LISTS_DOWN = { call: 'list', kind: 'proxy_503', count: 'always' } as const;
const CANCELS_DOWN = { call: 'cancel', kind: 'proxy_503', count: 'always' } as const;

async function restart(system: System) {
  const { app, url } = await system.replica('api');
  await app.get(RestoreGuard).require('default').catch(String);
  await system.reconcile(MINUTE_MS);
  return system.api.at(url);
}

/** A replica that takes requests while it cannot ask Stripe what was lost. */
async function startBlind(system: System) {
  system.stripe.faults.add(LISTS_DOWN);
  const replica = await system.replica('api', { REQUEST_WAIT_SECONDS: '0' });
  const stop = () => replica.stop().then(() => system.stripe.faults.clear());
  return { api: system.api.at(replica.url), runner: replica.app.get(Runner), stop };
}

/** As after an earlier restore that nothing noticed. */
const forgetReferences = (system: System) => system.sql('UPDATE payments SET reference = NULL');

/** The backup has the payment, but not its intent. */
async function backUpDuringCreate(system: System, fields: object) {
  const create = system.stripe.hold({ call: 'create', at: 'reply' });
  const paying = system.api.pay(fields);
  await create.reached;
  const { restore } = await backUp(system);
  create.release();
  return { restore, payment: (await paying).body };
}

it('refuses the cancel of a retry whose original was paid', async () => {
  const system = await startSystem({ role: 'api' });
  const { restore } = await backUp(system);
  const paid = (await system.api.pay({}, 'key')).body;
  await restore();
  const blind = await startBlind(system);
  const retry = (await blind.api.pay({}, 'key')).body;
  const path = `/payments/${retry.id}/cancel`;
  expect((await blind.api.post(path, {}, 'cancel')).status).toBe(202);
  await blind.stop();

  const api = await restart(system);
  expect((await api.post(path, {}, 'cancel')).body).toMatchObject({
    code: 'cancel_failed',
    detail: expect.stringContaining(`GET /payments/${retry.id}`),
    payment: { status: 'pending', cancellation_reason: null },
  });
  for (const action of ['cancel', 'capture', 'refunds']) {
    expect((await api.post(`/payments/${retry.id}/${action}`)).body).toMatchObject({
      status: 409,
      detail: expect.stringContaining(`GET /payments/${retry.id}`),
    });
  }
  expect(await api.payment(retry.id)).toMatchObject({ id: paid.id, status: 'succeeded' });
  expect((await readFeed(api)).map(({ type }) => type)).toEqual(['payment.succeeded']);
});

describe('an import for the order of an unsent payment', () => {
  it('leaves a retry to become the duplicate of its original, which is flagged', async () => {
    const system = await startSystem({ role: 'api' });
    const old = new OldShop(system);
    const { restore } = await backUp(system);
    const paid = (await system.api.pay(ORDER, 'key')).body;
    await restore();
    const blind = await startBlind(system);
    const retry = (await blind.api.pay(ORDER, 'key')).body;
    await blind.stop();
    old.charge('order');
    await old.import();

    const api = await restart(system);
    expect(await api.payment(retry.id)).toMatchObject({ id: paid.id, flagged: true });
    expect((await readFeed(api)).map(({ data }: any) => data.id)).toEqual([paid.id]);
  });

  it('takes the reference from one that is being cancelled, so a lost payment is flagged', async () => {
    const system = await startSystem({ role: 'api' });
    const old = new OldShop(system);
    const { restore } = await backUp(system);
    const paid = (await system.api.pay(ORDER)).body;
    await restore();
    const blind = await startBlind(system);
    const unsent = (await blind.api.pay(ORDER)).body;
    await blind.api.post(`/payments/${unsent.id}/cancel`);
    await blind.stop();
    old.charge('order');
    await old.import();

    const api = await restart(system);
    expect(await api.payment(paid.id)).toMatchObject({ status: 'succeeded', flagged: true });
    await eventually(async () => {
      await system.reconcile(MINUTE_MS);
      expect(await api.payment(unsent.id)).toMatchObject({ status: 'canceled', flagged: false });
    }, 250);
    expect((await api.pay(ORDER)).body.code).toBe('reference_in_use');
  });
});

it.each(['in the backup with no intent', 'lost'])(
  'flags a payment that was %s, and that its shopper completes before it is cancelled',
  async (state) => {
    const system = await startSystem({ role: 'api' });
    const { restore, payment } = await backUpDuringCreate(system, { ...ORDER, ...CHALLENGED });
    await forgetReferences(system);
    const second = (await system.api.pay(ORDER)).body;
    await restore();
    if (state === 'lost') {
      for (const table of ['payment_history', 'payments', 'operations'])
        await system.sql(`DELETE FROM ${table}`);
    }
    system.stripe.faults.add(CANCELS_DOWN);
    await restart(system);
    system.stripe.intents.passChallenge({ id: payment.provider_id });
    system.stripe.faults.clear();

    const api = await restart(system);
    await system.reconcile(HOUR_MS);
    expect([await api.payment(payment.id), await api.payment(second.id)]).toMatchObject([
      { status: 'succeeded', flagged: true },
      { status: 'succeeded', flagged: false },
    ]);
  },
);

it('cancels the payment that took the reference, once the one that gave it up turns out to be paid', async () => {
  const system = await startSystem({ role: 'api' });
  const { restore, payment } = await backUpDuringCreate(system, ORDER);
  await restore();
  await system.sql("UPDATE payments SET closing = 'replaced', claims_reference = NULL");
  const waiting = (await system.api.pay({ ...ORDER, ...CHALLENGED })).body;
  expect(waiting.status).toBe('requires_action');

  const api = await restart(system);
  expect((await api.payment(payment.id)).status).toBe('succeeded');
  expect(system.stripe.intents.get({ id: waiting.provider_id }).status).toBe('canceled');
  expect((await api.pay(ORDER)).body.payment.id).toBe(payment.id);
});

it.each(['in the backup with no order', 'lost'])(
  'does not capture a PayPal payment that was %s, if its order is paid',
  async (state) => {
    const system = await startSystem({ role: 'api', paypal: true, dailyReports: false });
    const { api, paypal } = system;
    await api.pay(ORDER);
    let backup = await backUp(system);
    await forgetReferences(system);
    const create = paypal.hold({ call: 'create', at: 'reply' });
    const fields = { amount: 1999, currency: 'usd', provider: 'paypal', ...ORDER };
    const opening = api.post('/payments', { ...fields, return_url: 'https://a.test' });
    await create.reached;
    if (state !== 'lost') backup = await backUp(system);
    create.release();
    const { id, provider_id } = (await opening).body;
    paypal.approve(provider_id, 'authorization_pending');
    expect((await api.payment(id)).status).toBe('processing');
    await backup.restore();
    await system.sql(
      `UPDATE payments SET closing = 'replaced', claims_reference = NULL WHERE id = ?;
       UPDATE payments SET reference = 'order'`,
      [id],
    );

    paypal.faults.add({ call: 'void', kind: 'drop_request', count: 'always' });
    await system.get(Recovery).recover('paypal', after(backup.since, -HOUR_MS));
    expect((await api.payment(id)).flagged).toBe(true);
    paypal.authorizations.clear({ id: paypal.authorizations.list({})[0]!.id });
    paypal.faults.clear();
    for (let turn = 0; turn < 3; turn++) await system.reconcile(2 * HOUR_MS);

    expect(paypal.authorizations.list({}).map(({ status }) => status)).toEqual(['VOIDED']);
    expect((await api.payment(id)).status).toBe('canceled');
  },
);
