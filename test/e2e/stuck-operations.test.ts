import { describe, expect, it } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '#core';
import { Runner } from '#operations';
import { Reconciler } from '#reconciler';
import type { FaultSpec } from '#sandbox/stripe-simulator';
import { startDatabaseProxy } from '../support/database-proxy.js';
import { openExceptions } from '../support/finance.js';
import { settle } from '../support/flows.js';
import { startSystem } from '../support/system.js';

const FORBIDDEN = { call: 'refund', kind: 'forbidden', count: 'always' } as const;

/** A payment, and `post`, which does not wait for an outcome but lets its first attempt end. */
async function paid(fields: object = {}) {
  const system = await startSystem({ role: 'api' });
  const { id, provider_id: intent } = (await system.api.pay({ amount: 10_000, ...fields })).body;
  const replica = await system.replica('api', { REQUEST_WAIT_SECONDS: '0' });
  async function post(route: string, body: object, key: string, fault: FaultSpec) {
    system.stripe.faults.add(fault);
    const reply = await system.api.at(replica.url).post(`/payments/${id}/${route}`, body, key);
    await replica.app.get(Runner).drain();
    expect(reply.status).toBe(202);
    return reply.body;
  }
  const refund = async (fault: FaultSpec) =>
    `/refunds/${(await post('refunds', { amount: 1300 }, 'refund', fault)).id}`;
  const atStripe = () => system.stripe.refunds.list({ intent }).map(({ amount }) => amount);
  return { system, api: system.api, stripe: system.stripe, id, intent, post, refund, atStripe };
}

describe('a refund that someone makes in the Dashboard meanwhile', () => {
  it('fails ours, if no send can have taken effect', async () => {
    const { system, api, stripe, id, intent, refund, atStripe } = await paid();
    const path = await refund(FORBIDDEN);
    stripe.refunds.create({ intent, amount: 1300 });
    stripe.faults.clear();
    await settle(system);

    expect(atStripe()).toEqual([1300]);
    expect((await api.get(path)).body).toMatchObject({
      status: 'failed',
      failure: { code: 'refunded_elsewhere' },
    });
    expect(await api.payment(id)).toMatchObject({ amount_refunded: 1300, amount_refundable: 8700 });
  });

  it('stops a resend by a worker that stalled just after it had looked for one', async () => {
    const { system, api, stripe, id, intent, refund, atStripe } = await paid();
    const path = await refund({ call: 'refund', kind: 'drop_request' });
    const proxy = await startDatabaseProxy(system.database.url);
    const stalled = await system.replica('api', { DATABASE_URL: proxy.url });
    const looked = proxy.hold(/WHERE id = refunds\.operation_id\) IS NULL/, 'reply');
    system.advance(MINUTE_MS);
    const pass = stalled.app.get(Reconciler).pass();
    await looked.reached;

    stripe.refunds.create({ intent, amount: 1300 });
    await settle(system);
    expect((await api.payment(id)).amount_refunded).toBe(1300);
    looked.release();
    await pass;

    expect(atStripe()).toEqual([1300]);
    expect((await api.get(path)).body).toMatchObject({ status: 'pending', flagged: true });
  });

  it('hands ours to finance, if one can', async () => {
    const { system, api, stripe, intent, refund, atStripe } = await paid();
    const path = await refund({ call: 'refund', kind: 'drop_request' });
    const theirs = stripe.refunds.create({ intent, amount: 1300 });
    await settle(system);

    expect(atStripe()).toEqual([1300]);
    expect((await api.get(path)).body).toMatchObject({ status: 'pending', flagged: true });
    expect(await openExceptions(system)).toMatchObject([
      { actions: ['check', 'release'], ours: { note: expect.stringContaining(theirs.id) } },
    ]);
  });

  it("is noticed when Stripe's clock is behind ours", async () => {
    const { system, stripe, intent, refund, atStripe } = await paid();
    system.clock.offsetMs += 2 * MINUTE_MS;
    stripe.clock.set({ to: Date.now() });
    await refund(FORBIDDEN);
    stripe.refunds.create({ intent, amount: 1300 });
    stripe.faults.clear();
    await settle(system);

    expect(atStripe()).toEqual([1300]);
  });

  it('does not stop ours if it came before the claim, even in a status that we do not know', async () => {
    const { system, api, stripe, id, intent, refund, atStripe } = await paid();
    const odd = stripe.refunds.create({ intent, amount: 200, pending: true });
    stripe.refunds.setStatus({ id: odd.id, status: 'held_for_review' });
    system.advance(MINUTE_MS);
    const path = await refund({ call: 'refund', kind: 'drop_request' });
    await settle(system);
    await system.reconcile(2 * HOUR_MS);

    expect((await api.get(path)).body.status).toBe('succeeded');
    expect(await openExceptions(system)).toContainEqual(
      expect.objectContaining({
        ours: expect.objectContaining({ note: `${odd.id} has the unknown status held_for_review` }),
      }),
    );
    stripe.refunds.setStatus({ id: odd.id, status: 'succeeded' });
    await system.reconcile(DAY_MS);
    expect([atStripe(), (await api.payment(id)).amount_refunded]).toEqual([[200, 1300], 1500]);
  });
});

describe('a refund that was provably never sent', () => {
  it.each(['refund', 'any'] as const)('fails after 12 hours of 403 on %s', async (call) => {
    const { system, api, id, refund } = await paid();
    const path = await refund({ ...FORBIDDEN, call });
    await system.reconcile(11 * HOUR_MS);
    expect((await api.get(path)).body.status).toBe('pending');

    await system.reconcile(HOUR_MS);
    expect((await api.get(path)).body).toMatchObject({
      status: 'failed',
      failure: { code: 'not_sent' },
    });
    expect((await api.payment(id)).amount_refundable).toBe(10_000);
  });

  it('can be cancelled, by its own tenant, and is then never sent', async () => {
    const { system, api, stripe, id, refund, atStripe } = await paid();
    const path = await refund(FORBIDDEN);
    const stranger = await system.apiFor({ role: 'merchant', tenant: 'stranger' });
    expect((await stranger.post(`${path}/cancel`)).status).toBe(404);

    const canceled = await api.post(`${path}/cancel`, {}, 'cancel');
    stripe.faults.clear();
    await settle(system);

    expect(canceled).toMatchObject({
      status: 200,
      body: { status: 'failed', failure: { code: 'canceled' } },
    });
    expect(await api.post(`${path}/cancel`, {}, 'cancel')).toMatchObject({
      replayed: true,
      text: canceled.text,
    });
    expect((await api.post(`/payments/${id}/refunds`, { amount: 1300 }, 'refund')).status).toBe(
      402,
    );
    expect([atStripe(), (await api.payment(id)).amount_refundable]).toEqual([[], 10_000]);
  });
});

it('does not cancel a refund that Stripe has, or may have', async () => {
  const { system, api, refund } = await paid();
  const path = await refund({ call: 'refund', kind: 'drop_reply' });
  const refused = { status: 409, body: { code: 'refund_not_cancelable' } };

  expect(await api.post(`${path}/cancel`)).toMatchObject(refused);
  await settle(system);
  expect(await api.post(`${path}/cancel`)).toMatchObject(refused);
  expect((await api.get(path)).body.status).toBe('succeeded');
});

describe('a capture that Stripe keeps refusing after an unclear send', () => {
  async function stuck() {
    const held = await paid({ capture_method: 'manual' });
    await held.post('capture', {}, 'capture', { call: 'capture', kind: 'error_then_work' });
    held.stripe.faults.add({ call: 'capture', kind: 'refuse', count: 'always' });
    await settle(held.system);
    const act = (route: string) => held.api.post(`/payments/${held.id}/${route}`, {}, route);
    return { ...held, act };
  }

  it('gives way to a cancel, which shuts the send out', async () => {
    const { system, stripe, id, act } = await stuck();

    expect(await act('cancel')).toMatchObject({ status: 200, body: { status: 'canceled' } });
    stripe.faults.finishWork();
    expect(await act('capture')).toMatchObject({ status: 402, replayed: true });
    expect(system.chargesOf(id)).toEqual([]);
    expect(await system.sql('SELECT id FROM operations WHERE due_at IS NOT NULL')).toEqual([]);
  });

  it('succeeds if the send lands before the cancel', async () => {
    const { stripe, act } = await stuck();
    const cancel = stripe.hold({ call: 'cancel', at: 'request' });
    const canceling = act('cancel');
    await cancel.reached;
    stripe.faults.finishWork();
    cancel.release();

    expect((await canceling).body.code).toBe('cancel_failed');
    expect(await act('capture')).toMatchObject({ status: 200, body: { status: 'succeeded' } });
  });
});
