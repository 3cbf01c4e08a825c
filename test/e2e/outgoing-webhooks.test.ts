import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { Webhook } from 'standardwebhooks';
import { describe, expect, it, onTestFinished } from 'vitest';
import { DAY_MS, HOUR_MS } from '#core';
import { Deliveries, Dispatcher, Endpoints, EventHistory } from '#events';
import { newShop, readFeed } from '../support/events.js';
import { startReceiver } from '../support/receiver.js';
import { eventually, useSystem } from '../support/system.js';

const status = (code: number) => (response: ServerResponse) => response.writeHead(code).end();
const silence = () => undefined;

describe('outgoing webhooks', () => {
  const system = useSystem({ role: 'api', env: { WEBHOOK_DEADLINE_SECONDS: '1' } });

  async function subscribe(tenantId: string, answer?: (response: ServerResponse) => unknown) {
    const receiver = await startReceiver(answer);
    const endpoint = await system.get(Endpoints).add({ tenantId, url: receiver.url });
    onTestFinished(() => system.get(Endpoints).remove(endpoint.id));
    return Object.assign(receiver, { endpoint });
  }

  function pass(afterMs = 0) {
    system.advance(afterMs);
    return system.get(Dispatcher).runDue();
  }

  async function deliveriesOf(paymentId: string) {
    return (await system.get(EventHistory).ofPayment(paymentId))[0]!.deliveries;
  }

  it('are added, signed, listed, replayed and removed through the command', async () => {
    const [shop, other] = [await newShop(system), await newShop(system)];
    const receiver = await startReceiver();
    const endpoint = (...words: string[]) => system.command(['endpoint', ...words, '--json']);
    await shop.publish();
    const { id, secret } = (await endpoint('add', '--tenant', shop.name, '--url', receiver.url))
      .json;
    await other.publish();
    await shop.api.pay({ metadata: { note: 'größe 東京' } });

    expect((await system.command(['reconcile', '--json'])).json.webhooks).toBe(1);
    const [earlier, event] = await readFeed(shop.api);
    const { body, headers } = receiver.received[0]!;
    expect(new Webhook(secret).verify(body, headers)).toEqual(event);

    expect((await endpoint('replay', id, '--since', '2020-01-01')).json.queued).toBe(2);
    const listed = await endpoint('list', '--tenant', shop.name);
    expect(listed.json.data).toMatchObject([{ id, url: receiver.url, pending: 2, failed: 0 }]);
    expect(listed.stdout + system.logs.join()).not.toContain(secret);
    await pass();
    expect(receiver.eventIds().sort()).toEqual([earlier.id, event.id, event.id]);

    await system.get(Deliveries).replayEvent(await system.get(Endpoints).get(id), event.id);
    await endpoint('remove', id);
    expect(await pass()).toBe(0);
    expect(await deliveriesOf(event.data.id)).toMatchObject([{ status: 'canceled' }]);
  });

  it.each([
    ['http://shop.invalid/hooks', 'must use https'],
    ['http://127.0.0.1.shop.invalid/', 'must use https'],
    ['shop.invalid/hooks', 'must be a whole URL'],
    ['ftp://shop.invalid/', 'must be a whole URL'],
    ['https://me:secret@shop.invalid/', 'must not hold a user or password'],
    [`https://shop.invalid/${'a'.repeat(2000)}`, 'at most 2000'],
  ])('refuse a bad URL (%#)', async (url, reason) => {
    await expect(system.get(Endpoints).add({ tenantId: 'ten_idle', url })).rejects.toThrow(reason);
  });

  it('take plain HTTP beyond loopback when that is asked for', async () => {
    const request = { tenantId: 'ten_idle', url: 'http://shop.invalid/hooks', allowHttp: true };
    expect((await system.get(Endpoints).add(request)).url).toBe(request.url);
  });

  it('back off for three days, give up, and can then be replayed', async () => {
    const shop = await newShop(system);
    const receiver = await subscribe(shop.tenantId, status(500));
    await shop.publish({ paymentId: 'pay_retried' });
    const firstTryMs = system.clock.now().getTime();
    await pass();

    const waitsMs = [];
    let [delivery] = await deliveriesOf('pay_retried');
    while (delivery!.next_attempt_at) {
      const dueMs = Date.parse(delivery!.next_attempt_at);
      waitsMs.push(dueMs - Date.parse(delivery!.last_attempt_at!));
      expect(await pass(dueMs - system.clock.now().getTime())).toBe(1);
      [delivery] = await deliveriesOf('pay_retried');
    }
    expect(waitsMs[0]).toBeLessThanOrEqual(5000);
    expect(Math.max(...waitsMs)).toBeGreaterThan(HOUR_MS);
    expect(Math.max(...waitsMs)).toBeLessThanOrEqual(2 * HOUR_MS);
    expect((Date.parse(delivery!.last_attempt_at!) - firstTryMs) / DAY_MS).toBeCloseTo(3);
    const attempts = receiver.received.length;
    expect(delivery).toMatchObject({ status: 'failed', last_error: 'HTTP 500', attempts });
    expect(await pass(DAY_MS)).toBe(0);

    receiver.answer = status(204);
    expect(await system.get(Deliveries).replayUndelivered(receiver.endpoint)).toBe(1);
    await pass();
    expect(await deliveriesOf('pay_retried')).toMatchObject([{ status: 'delivered' }]);
    expect(new Set(receiver.received.map(({ body }) => body)).size).toBe(1);
  });

  it('follow no redirect, wait for no silent endpoint and read no endless reply', async () => {
    const shop = await newShop(system);
    const target = await startReceiver();
    let hungUp: Promise<unknown> | undefined;
    await subscribe(shop.tenantId, (reply) => reply.writeHead(307, { location: target.url }).end());
    await subscribe(shop.tenantId, silence);
    (await subscribe(shop.tenantId)).close();
    await subscribe(shop.tenantId, (reply) => {
      hungUp = once(reply, 'close');
      const pour = () => reply.write(Buffer.alloc(1 << 20));
      reply.on('drain', pour);
      pour();
    });
    await subscribe(shop.tenantId, (reply) => reply.write('a reply that never ends'));
    await shop.publish({ paymentId: 'pay_unkind' });
    await pass();
    await hungUp;

    expect(target.received).toEqual([]);
    expect(await deliveriesOf('pay_unkind')).toMatchObject([
      { status: 'pending', last_error: 'HTTP 307: redirects are not followed' },
      { status: 'pending', last_error: 'No answer within 1 s' },
      { status: 'pending', last_error: expect.stringContaining('ECONNREFUSED') },
      { status: 'delivered' },
      { status: 'delivered' },
    ]);
  });

  it('reach a healthy endpoint once each, from two workers, while another hangs', async () => {
    const shop = await newShop(system);
    const hanging = await subscribe(shop.tenantId, silence);
    const healthy = await subscribe(shop.tenantId);
    const patient = { WEBHOOK_DEADLINE_SECONDS: '120' };
    const workers = [
      await system.replica('worker', patient),
      await system.replica('worker', patient),
    ];
    await shop.publishMany(600);

    await eventually(() => expect(healthy.received.length).toBeGreaterThanOrEqual(600));
    await eventually(() => expect(hanging.received.length).toBeGreaterThanOrEqual(128));
    await Promise.all(workers.map((worker) => worker.stop()));

    const published = (await readFeed(shop.api)).map(({ id }) => id);
    expect(healthy.eventIds().sort()).toEqual(published.sort());
    expect(hanging.received.length).toBeLessThanOrEqual(2 * 128);
    expect(await system.get(Endpoints).list(shop.tenantId)).toMatchObject([
      { pending: 600, lastError: 'Cut short by a shutdown' },
      { pending: 0, lastError: null },
    ]);
  });

  it('are sent again when the worker was killed in mid-request', async () => {
    const shop = await newShop(system);
    const receiver = await subscribe(shop.tenantId, silence);
    // The spawned worker runs on the real clock.
    system.clock.offsetMs = 0;
    await shop.publish({ paymentId: 'pay_killed' });
    const worker = await system.spawn('worker', { WEBHOOK_DEADLINE_SECONDS: '120' });
    await eventually(() => expect(receiver.received).toHaveLength(1));
    await worker.end('SIGKILL');

    receiver.answer = status(200);
    await pass(10_000);
    expect(await deliveriesOf('pay_killed')).toMatchObject([{ status: 'delivered', attempts: 2 }]);
  });
});
