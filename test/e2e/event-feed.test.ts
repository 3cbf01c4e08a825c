import { createConnection } from 'mysql2/promise';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Database } from '#db';
import { newShop, readFeed } from '../support/events.js';
import { eventually, useSystem } from '../support/system.js';

const idsOf = (events: any[]) => events.map(({ id }) => id);

describe('the event feed, with no worker running', () => {
  const system = useSystem({ role: 'api' });

  it('shows each change on the next read, once, oldest first and in pages', async () => {
    const { api } = await newShop(system);
    expect((await api.get('/events')).body).toEqual({ data: [], has_more: false });

    const held = (await api.pay({ capture_method: 'manual' }, 'hold')).body;
    await api.pay({ capture_method: 'manual' }, 'hold');
    const paid = (await api.post(`/payments/${held.id}/capture`)).body;
    const refund = (await api.post(`/payments/${held.id}/refunds`, { amount: 5 })).body;

    const first = (await api.get('/events?limit=2')).body;
    expect(first).toEqual({
      data: [
        {
          id: expect.any(String),
          type: 'payment.requires_capture',
          created_at: expect.any(String),
          data: held,
        },
        {
          id: expect.any(String),
          type: 'payment.succeeded',
          created_at: expect.any(String),
          data: paid,
        },
      ],
      has_more: true,
    });
    expect((await api.get(`/events?limit=1&after=${first.data[1].id}`)).body).toMatchObject({
      data: [{ type: 'refund.succeeded', data: refund }],
      has_more: false,
    });
  });

  it('leaves the client secret out', async () => {
    const { api } = await newShop(system);
    const { client_secret } = (await api.pay({ payment_method: undefined })).body;
    const feed = await api.get('/events');

    expect(client_secret).toContain('_secret_');
    expect(feed.body.data).toMatchObject([{ type: 'payment.requires_payment_method' }]);
    expect(feed.text).not.toContain(client_secret);
  });

  it("keeps a tenant's events from everyone else", async () => {
    const [ours, theirs] = [await newShop(system), await newShop(system)];
    await theirs.publish();
    const [foreign] = await readFeed(theirs.api);

    expect(await readFeed(ours.api)).toEqual([]);
    for (const after of [foreign.id, 'evt_unknown']) {
      expect((await ours.api.get(`/events?after=${after}`)).body).toMatchObject({
        status: 400,
        code: 'invalid_request',
        detail: 'after must be the id of an event in this feed',
      });
    }
    const terms = { reference: 'order-1', amount: 100, currency: 'usd' };
    const { token } = (await theirs.api.post('/checkout-tokens', terms)).body;
    expect((await theirs.api.as(token).get('/events')).status).toBe(403);
  });

  it('gives a reader an event that was written before, and committed after, one it has read', async () => {
    const shop = await newShop(system);
    const slow = await createConnection({
      uri: system.database.url,
      allowPublicKeyRetrieval: true,
    });
    onTestFinished(() => slow.end());
    await slow.beginTransaction();
    await slow.query(
      `INSERT INTO events (id, tenant_id, position, payment_id, payment_version, type, data, created_at)
       VALUES ('evt_0', ?, 0, 'pay_0', 1, 'payment.failed', '{}', '2020-01-01')`,
      [shop.tenantId],
    );
    await shop.publish();

    const seen = await readFeed(shop.api);
    expect(seen).toMatchObject([{ type: 'payment.succeeded' }]);
    await slow.commit();
    expect(idsOf(await readFeed(shop.api, seen[0].id))).toEqual(['evt_0']);
  });

  it('gives readers on three replicas one and the same feed while many writers commit', async () => {
    const [writers, versions] = [40, 30];
    const shop = await newShop(system);
    const replicas = [system.service, await system.replica('api'), await system.replica('api')];
    let writing = true;
    const readers = replicas.map(async ({ url }) => {
      const seen: any[] = [];
      for (let isLastRead = false; !isLastRead;) {
        isLastRead = !writing;
        seen.push(...(await readFeed(shop.api.at(url), seen.at(-1)?.id)));
      }
      return seen;
    });
    await Promise.all(
      Array.from({ length: writers }, async (_, writer) => {
        for (let version = 0; version < versions; version++) {
          await shop.publish({
            paymentId: `pay_${writer}`,
            paymentVersion: version,
            data: JSON.stringify({ writer, version }),
            // As if each were written by a replica whose clock is further behind.
            createdAt: new Date(Date.now() - version * 1000),
          });
        }
      }),
    );
    writing = false;

    const whole = await readFeed(shop.api);
    for (const seen of await Promise.all(readers)) expect(idsOf(seen)).toEqual(idsOf(whole));
    for (let writer = 0; writer < writers; writer++) {
      const own = whole.filter(({ data }) => data.writer === writer);
      expect(own.map(({ data }) => data.version)).toEqual([...Array(versions).keys()]);
    }
  });

  it('is neither held up nor disturbed by a replica that freezes while it places events', async () => {
    const shop = await newShop(system);
    await shop.publish();
    const [first] = await readFeed(shop.api);
    const frozen = await system.replica('api');
    const database = frozen.app.get(Database);
    const execute = database.execute.bind(database);
    let wake: (() => void) | undefined;
    vi.spyOn(database, 'execute').mockImplementationOnce(async (...statement) => {
      await new Promise<void>((resolve) => (wake = resolve));
      return execute(...statement);
    });

    await shop.publish();
    const lateRead = readFeed(shop.api.at(frozen.url), first.id);
    await eventually(() => expect(wake).toBeDefined());
    await shop.publish();
    const seen = await readFeed(shop.api, first.id);
    wake!();

    expect(seen).toHaveLength(2);
    expect(await lateRead).toEqual(seen);
    await shop.publish();
    expect(await readFeed(shop.api, seen[1].id)).toHaveLength(1);
  });

  it('serves a backlog that is larger than one batch', async () => {
    const shop = await newShop(system);
    await shop.publishMany(1100);
    expect(new Set(idsOf(await readFeed(shop.api))).size).toBe(1100);
  });
});
