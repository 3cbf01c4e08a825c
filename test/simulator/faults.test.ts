import { describe, expect, it } from 'vitest';
import { errorOf, ORDER, setUp } from './harness.js';

const PAYMENT = 'amount=500&currency=usd&confirm=true&off_session=true&payment_method=pm_card_visa';
const KEY = { 'idempotency-key': 'key' };

describe('idempotency keys', () => {
  it('replay the first answer, not the object as it is now', async () => {
    const { stripe } = await setUp();
    const create = (amount = 500) =>
      stripe.paymentIntents.create({ ...ORDER, amount }, { idempotencyKey: 'key' });
    const first = await create();
    await stripe.paymentIntents.cancel(first.id);
    const replay = await create();
    expect(replay).toEqual(first);
    expect(replay.lastResponse.headers['idempotent-replayed']).toBe('true');
    expect((await errorOf(create(501))).type).toBe('StripeIdempotencyError');
    const elsewhere = stripe.paymentIntents.cancel(first.id, {}, { idempotencyKey: 'key' });
    expect((await errorOf(elsewhere)).type).toBe('StripeIdempotencyError');
  });

  it('store a decline, but not a malformed request', async () => {
    const { simulator, pay } = await setUp();
    await errorOf(pay('pm_card_visa', { amount: -1 }, 'key'));
    await errorOf(pay('pm_card_chargeDeclined', {}, 'key'));
    const replay = await errorOf(pay('pm_card_chargeDeclined', {}, 'key'));
    expect([replay.statusCode, replay.headers['idempotent-replayed']]).toEqual([402, 'true']);
    expect(simulator.intents.list()).toHaveLength(1);
    expect((await errorOf(pay('pm_card_visa', {}, 'k'.repeat(256)))).statusCode).toBe(400);
  });

  it('run as new after 24 hours, or once forgotten', async () => {
    const { simulator, pay } = await setUp();
    const chargesAfterRetry = async () => {
      await pay('pm_card_visa', {}, 'key');
      return simulator.charges.list().length;
    };
    await chargesAfterRetry();
    simulator.clock.advance({ hours: 23 });
    expect(simulator.keys.forget({ olderThanMs: 23.5 * 3_600_000 })).toBe(0);
    expect(await chargesAfterRetry()).toBe(1);
    simulator.clock.advance({ hours: 1 });
    expect(await chargesAfterRetry()).toBe(2);
    simulator.keys.forget();
    expect(await chargesAfterRetry()).toBe(3);
  });
});

describe('faults', () => {
  it.each([
    // kind, first status, charges, status of the retry, charges after it
    ['drop_request', null, 0, 200, 1],
    ['drop_reply', null, 1, 200, 1],
    ['rate_limit', 429, 0, 200, 1],
    ['unauthorized', 401, 0, 200, 1],
    ['proxy_502', 502, 0, 200, 1],
    ['proxy_503', 503, 0, 200, 1],
    ['proxy_502_after_work', 502, 1, 200, 1],
    ['proxy_503_after_work', 503, 1, 200, 1],
    ['refuse', 400, 0, 400, 0],
    ['error_before_work', 500, 0, 500, 0],
    ['error_after_work', 500, 1, 500, 1],
    ['error_then_work', 500, 0, 500, 0],
  ] as const)('%s', async (kind, ...expected) => {
    const { simulator, post } = await setUp();
    const attempt = async () => [
      await post('/v1/payment_intents', PAYMENT, KEY).then(
        ({ status }) => status,
        () => null,
      ),
      simulator.charges.list().length,
    ];
    const fault = simulator.faults.add({ call: 'create', kind });
    expect([...(await attempt()), ...(await attempt())]).toEqual(expected);
    expect([fault.hits, simulator.faults.list()]).toEqual([1, []]);
  });

  it("gives a proxy's JSON 503 that the SDK takes for a success", async () => {
    const { simulator, pay } = await setUp();
    simulator.faults.add({ kind: 'proxy_503' });
    expect((await pay()).lastResponse.statusCode).toBe(503);
  });

  it('finishes the work of a 500 later, unless a cancel came first', async () => {
    const { simulator, stripe } = await setUp();
    simulator.faults.add({ call: 'confirm', kind: 'error_then_work', count: 2 });
    const confirm = async () => {
      const { id } = await stripe.paymentIntents.create(ORDER);
      await errorOf(stripe.paymentIntents.confirm(id, { payment_method: 'pm_card_visa' }));
      return id;
    };
    const [left, canceled] = [await confirm(), await confirm()];
    await stripe.paymentIntents.cancel(canceled);
    simulator.faults.finishWork();
    expect(simulator.charges.list()).toMatchObject([{ payment_intent: left }]);
  });

  it("narrows to one order by its intent's metadata, and skips calls", async () => {
    const { simulator, stripe, pay } = await setUp();
    const [mine, other] = [await pay('pm_card_visa', { metadata: { order: '1' } }), await pay()];
    simulator.faults.add({
      kind: 'rate_limit',
      metadata: { order: '1' },
      skip: 1,
      count: 'always',
    });
    for (const { id } of [other, mine, other, mine, mine]) {
      await stripe.refunds.create({ payment_intent: id, amount: 1 }).catch(() => undefined);
    }
    const statuses = simulator.calls.list({ call: 'refund' }).map((call) => call.status);
    expect(statuses).toEqual([200, 200, 200, 429, 429]);
    expect(simulator.calls.count({ objectId: mine.id })).toBe(4);
    expect(simulator.calls.counts()).toEqual({ create: 2, refund: 5 });
    simulator.faults.clear();
    expect((await stripe.paymentIntents.retrieve(mine.id)).id).toBe(mine.id);
  });

  it('strikes the same calls for the same seed', async () => {
    const { simulator, stripe } = await setUp();
    const run = async (seed: number) => {
      simulator.faults.clear();
      simulator.calls.clear();
      simulator.faults.add({ call: 'list', kind: 'rate_limit', probability: 0.5, seed });
      for (let i = 0; i < 12; i++) await stripe.refunds.list().catch(() => undefined);
      return simulator.calls.list().map((call) => call.status);
    };
    const statuses = await run(1);
    expect(new Set(statuses)).toEqual(new Set([200, 429]));
    expect(await run(1)).toEqual(statuses);
    expect(await run(2)).not.toEqual(statuses);
  });

  it('ends after its duration', async () => {
    const { simulator, pay } = await setUp();
    simulator.faults.add({ kind: 'rate_limit', durationMs: 5 });
    await expect.poll(() => simulator.faults.list(), { interval: 5 }).toEqual([]);
    expect((await pay()).status).toBe('succeeded');
  });

  it.each(['delay_request', 'error_then_work'] as const)(
    'does the work of %s by itself, with no caller',
    async (kind) => {
      const { simulator, post } = await setUp();
      const fault = simulator.faults.add({ kind, delayMs: 50 });
      const caller = new AbortController();
      post('/v1/payment_intents', PAYMENT, KEY, caller.signal).catch(() => undefined);
      await expect.poll(() => fault.hits, { interval: 1 }).toBe(1);
      caller.abort();
      await expect
        .poll(() => simulator.charges.list(), { interval: 10, timeout: 10_000 })
        .toHaveLength(1);
    },
  );

  it('has done the work while its reply is delayed', async () => {
    const { simulator, pay, post } = await setUp();
    const fault = simulator.faults.add({ kind: 'delay_reply', delayMs: 600_000 });
    const delayed = errorOf(post('/v1/payment_intents', PAYMENT, KEY));
    await expect.poll(() => fault.hits, { interval: 5 }).toBe(1);
    await pay();
    expect(simulator.charges.list()).toHaveLength(2);
    await simulator.close();
    expect(await delayed).toBeInstanceOf(TypeError);
  });

  it('holds the key during a delay, and can close meanwhile', async () => {
    const { simulator, pay, post } = await setUp();
    const fault = simulator.faults.add({ kind: 'delay_running', delayMs: 600_000 });
    const delayed = errorOf(post('/v1/payment_intents', PAYMENT, KEY));
    await expect.poll(() => fault.hits, { interval: 5 }).toBe(1);
    expect((await errorOf(pay('pm_card_visa', {}, 'key'))).code).toBe('idempotency_key_in_use');
    await simulator.close();
    expect(await delayed).toBeInstanceOf(TypeError);
  });
});

describe('barriers', () => {
  it.each([
    // where, charges while held, what a duplicate meets
    ['request', 0, 200],
    ['running', 0, 409],
    ['reply', 1, 200],
  ] as const)('hold a call at %s, and it ends without its caller', async (at, charges, status) => {
    const { simulator, post } = await setUp();
    const gate = simulator.hold({ call: 'create', at });
    const caller = new AbortController();
    const held = errorOf(post('/v1/payment_intents', PAYMENT, KEY, caller.signal));
    expect((await gate.reached).idempotencyKey).toBe('key');
    caller.abort();
    await held;
    expect(simulator.charges.list()).toHaveLength(charges);
    expect((await post('/v1/payment_intents', PAYMENT, KEY)).status).toBe(status);
    gate.release();
    expect(await gate.finished).toMatchObject({ status: 200, replayed: at === 'request' });
    expect(simulator.charges.list()).toHaveLength(1);
  });
});

describe('controls over HTTP', () => {
  it('do what they do in process, and explain a mistake', async () => {
    const { simulator, pay } = await setUp();
    const steer = async (path: string, input: object, headers = {}): Promise<[number, any]> => {
      const response = await fetch(`${simulator.url}/_simulator/${path}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...headers },
        body: JSON.stringify(input),
      });
      return [response.status, await response.json()];
    };
    await steer('faults/add', { kind: 'error_after_work' }, { origin: 'http://localhost:3000' });
    expect((await errorOf(pay())).statusCode).toBe(500);
    expect(await steer('charges/list', {})).toEqual([200, simulator.charges.list()]);
    expect(await steer('charges/list?account=eu', {})).toEqual([200, []]);
    await steer('clock/set', { to: '2030-01-01T12:00:00Z' });
    expect((await pay()).lastResponse.headers.date).toContain('01 Jan 2030');

    const [status, { error }] = await steer('faults/add', { kind: 'delay_reply' });
    expect([status, error.message]).toEqual([400, expect.stringContaining('delayMs')]);
    expect((await steer('faults/constructor', {}))[0]).toBe(404);
    expect((await steer('faults/clear', {}, { origin: 'https://shop.example' }))[0]).toBe(403);
  });
});
