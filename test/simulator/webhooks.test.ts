import { describe, expect, it } from 'vitest';
import { ORDER, setUp, startEndpoint } from './harness.js';

const PAID = ['payment_intent.created', 'charge.succeeded', 'payment_intent.succeeded'];

async function withEndpoint(settings = {}) {
  const endpoint = await startEndpoint();
  return { endpoint, ...(await setUp({ webhook: { ...endpoint.webhook, ...settings } })) };
}

describe('webhooks', () => {
  it('are signed with the real time, and retried until accepted', async () => {
    const { simulator, pay, endpoint } = await withEndpoint({ types: [PAID[2]], retryDelayMs: 1 });
    simulator.clock.set({ to: '2020-01-01T00:00:00Z' });
    endpoint.statuses.push(500, 302);
    const { id } = await pay('pm_card_visa', { description: 'Café ☕' }, 'key');
    await simulator.webhooks.idle();
    expect(simulator.webhooks.deliveries().map(({ status }) => status)).toEqual([500, 302, 200]);
    expect(endpoint.events[2]).toMatchObject({
      data: { object: { id, description: 'Café ☕' } },
      request: { idempotency_key: 'key' },
    });
  });

  it('can be held, then reversed and repeated, or dropped', async () => {
    const { simulator, pay, endpoint } = await withEndpoint();
    simulator.webhooks.hold();
    await pay();
    await simulator.webhooks.release({ order: 'reversed', times: 2 });
    expect(endpoint.events.map(({ type }) => type)).toEqual([...PAID, ...PAID].reverse());
    expect(endpoint.events[2]!.data.object).toMatchObject({ amount_received: 0 });

    simulator.webhooks.hold();
    await pay();
    const [dropped] = simulator.webhooks.drop();
    await simulator.webhooks.deliver({ id: dropped!.id, times: 3 });
    await simulator.webhooks.idle();
    expect(endpoint.events.slice(6).map(({ id }) => id)).toEqual(Array(3).fill(dropped!.id));
  });

  it('lose and repeat the same events for the same seed', async () => {
    const { simulator, endpoint } = await withEndpoint({
      dropProbability: 0.3,
      repeatProbability: 0.3,
      maxDelayMs: 5,
    });
    const copiesOfEach = async () => {
      simulator.webhooks.configure({ seed: 7 });
      for (let i = 0; i < 6; i++) simulator.charges.create({ amount: 100 });
      await simulator.webhooks.idle();
      const sent = simulator.events.list().slice(-18);
      return sent.map(({ id }) => endpoint.events.filter((event) => event.id === id).length);
    };
    const copies = await copiesOfEach();
    expect(new Set(copies)).toEqual(new Set([0, 1, 2]));
    expect(await copiesOfEach()).toEqual(copies);
  });

  it('can be answered before the call that caused them, which the endpoint can read', async () => {
    const { simulator, stripe, endpoint } = await withEndpoint({ beforeReply: true });
    endpoint.beforeAnswer = (event) => stripe.paymentIntents.retrieve(event.data.object.id);
    await stripe.paymentIntents.create(ORDER);
    expect(simulator.webhooks.deliveries()).toMatchObject([{ type: PAID[0], status: 200 }]);
    expect(simulator.calls.list({ call: 'retrieve' })).toMatchObject([{ status: 200 }]);
  });
});

describe('the list of events', () => {
  it('filters by type, and goes back 30 days', async () => {
    const { simulator, stripe, pay } = await setUp();
    await pay();
    const types = async (params: object) =>
      (await stripe.events.list(params)).data.map(({ type }) => type).reverse();
    expect(await types({ types: PAID.slice(1) })).toEqual(PAID.slice(1));
    expect(await types({ type: 'charge.*' })).toEqual([PAID[1]]);
    await expect(types({ types: Array(21).fill(PAID[0]) })).rejects.toMatchObject({
      param: 'types',
    });
    simulator.clock.advance({ days: 31 });
    expect(await types({})).toEqual([]);
  });

  it('can show an event late, behind a cursor that has passed it', async () => {
    const { simulator, stripe, pay } = await setUp();
    simulator.events.hide({ type: PAID[1], forMs: 60_000 });
    await pay();
    const { data } = await stripe.events.list();
    expect(data.map(({ type }) => type)).toEqual([PAID[2], PAID[0]]);
    simulator.clock.advance({ minutes: 1 });
    expect((await stripe.events.list({ ending_before: data[0]!.id })).data).toEqual([]);
    expect((await stripe.events.list()).data[1]!.type).toBe(PAID[1]);
  });
});
