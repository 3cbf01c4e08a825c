import { readFile } from 'node:fs/promises';
import { describe, expect, it } from 'vitest';
import { Keys } from '#access';
import { HOUR_MS, MINUTE_MS, Settings } from '#core';
import { startDatabaseProxy } from '../support/database-proxy.js';
import { runPayonce } from '../support/processes.js';
import { eventually, startSystem } from '../support/system.js';

const METRICS_TOKEN = 'a-token-for-prometheus';

describe('settings', () => {
  it('names every mistake at once, and no value', async () => {
    const env = {
      PORT: 'eighty',
      STRIPE_EU_SECRET_KEY: 'pk_live_mistake',
      BUSINESS_TIMEZONE: 'Mars/Olympus',
      CORS_ORIGINS: 'https://shop.example/checkout',
    };
    const { code, stderr } = await runPayonce(['serve'], env);

    expect(code).toBe(2);
    for (const name of ['DATABASE_URL', ...Object.keys(env)]) expect(stderr).toContain(name);
    expect(stderr).not.toContain('pk_live_mistake');
  });

  it('never lets `serve` run with no Stripe key', () => {
    expect(() => new Settings({ DATABASE_URL: 'mysql://db/pay' }, { needsProvider: true })).toThrow(
      'STRIPE_SECRET_KEY is required',
    );
  });

  it('refuses a TLS option in the URL, which the driver would ignore', () => {
    expect(() => new Settings({ DATABASE_URL: 'mysql://db/pay?ssl=true' })).toThrow('DATABASE_URL');
  });

  it('does not fall back to a plain or unverified connection when TLS is asked for', async () => {
    const system = await startSystem({ role: 'api' });
    await expect(system.replica('api', { DATABASE_TLS: 'on' })).rejects.toThrow(
      /secure|certificate/,
    );
  });
});

it('rotates keys with an overlap, shows their last use, and stops a revoked one', async () => {
  const system = await startSystem({ role: 'api' });
  const created = await system.command([
    'key',
    'create',
    '--role',
    'merchant',
    '--tenant',
    'shop',
    '--json',
  ]);
  const rotated = system.api.as(created.json.key);
  const { id } = (await system.api.pay()).body;
  expect((await rotated.payment(id)).id).toBe(id);

  const [old] = await system.get(Keys).list();
  expect((await system.command(['key', 'revoke', old!.id])).code).toBe(0);
  await eventually(async () => expect((await system.api.get('/payments')).status).toBe(401));
  expect((await rotated.get('/payments')).status).toBe(200);

  const listed = await system.command(['key', 'list', '--json']);
  expect(listed.json.data).toMatchObject([
    { id: old!.id, revoked_at: expect.any(String) },
    { id: created.json.id, tenant: 'shop', last_used_at: expect.any(String), revoked_at: null },
  ]);
  expect(listed.stdout).not.toContain(created.json.key);
});

it('lists, shows and retries what is stuck', async () => {
  const system = await startSystem({ role: 'api', env: { REQUEST_WAIT_SECONDS: '0' } });
  system.stripe.faults.add({ call: 'confirm', kind: 'error_before_work' });
  const { id } = (await system.api.pay()).body;
  await eventually(async () => {
    expect(await system.sql('SELECT id FROM operations WHERE last_error IS NOT NULL')).toHaveLength(
      1,
    );
  });
  await system.sql('UPDATE operations SET due_at = due_at + INTERVAL 1 DAY');

  const [stuck] = (await system.command(['operations', 'list', '--json'])).json.data;
  expect(stuck).toMatchObject({
    payment_id: id,
    attempts: 1,
    last_error: expect.stringContaining('HTTP 500'),
    provider_request_id: system.stripe.calls.list({ call: 'confirm' })[0]!.requestId,
  });
  const [shown] = await Promise.all(
    ['show', 'retry'].map((verb) => system.command(['operations', verb, stuck.id])),
  );
  expect(shown!.stdout).toMatch(/confirm +unknown +pending/);
  await system.reconcile();
  expect(system.chargesOf(id)).toHaveLength(1);
});

it('drains on SIGTERM: the payment in flight is answered, and then it exits', async () => {
  const system = await startSystem({ role: 'api' });
  const service = await system.spawn();
  const gate = system.stripe.hold({ call: 'confirm', at: 'running' });
  const paying = system.api.at(service.url).pay();
  await gate.reached;
  const exited = service.end('SIGTERM');
  await eventually(() => expect(system.logs.join()).toContain('draining'));
  gate.release();

  const { body, headers } = await paying;
  expect(body.status).toBe('succeeded');
  expect(await exited).toBe(0);
  await eventually(() => {
    const line = system.logs.find((text) => text.includes(headers['request-id']))!;
    expect(JSON.parse(line)).toMatchObject({
      route: 'POST /payments',
      status: 201,
      operation_id: expect.stringMatching(/^op_/),
    });
  });
  expect(system.logs.join()).not.toContain('cut short');
});

it('is ready while Stripe is down, and not when the schema is behind', async () => {
  const system = await startSystem({ role: 'api' });
  system.stripe.faults.add({ kind: 'proxy_503', count: 'always' });
  expect((await system.api.get('/health/ready')).status).toBe(200);
  expect(system.stripe.calls.count()).toBe(0);

  await system.sql('DELETE FROM migrations ORDER BY id DESC LIMIT 1');
  expect((await system.api.get('/health/ready')).status).toBe(503);
});

describe('metrics', () => {
  it('are not public', async () => {
    const { api } = await startSystem({ role: 'api' });
    for (const secret of [undefined, 'undefined', api.secret]) {
      expect((await api.as(secret).get('/metrics')).status).toBe(401);
    }
  });

  it('include every one that an alert names, and each alert has a runbook entry', async () => {
    const { api } = await startSystem({ env: { METRICS_TOKEN } });
    const { text } = await api.as(METRICS_TOKEN).get('/metrics');
    const rules = await readFile('deploy/alerts.yml', 'utf8');
    const runbook = await readFile('docs/runbook.md', 'utf8');

    for (const metric of rules.match(/payonce_\w+/g)!) {
      expect(text).toContain(`# TYPE ${metric.replace(/_count$/, '')} `);
    }
    expect(runbook.match(/(?<=^## )\w+/gm)).toEqual(rules.match(/(?<=alert: )\w+/g));
  });

  it('show the oldest pending operation and how Stripe is doing, even with the database away', async () => {
    const system = await startSystem({ role: 'api', env: { METRICS_TOKEN } });
    const proxy = await startDatabaseProxy(system.database.url);
    const replica = await system.replica('api', {
      DATABASE_URL: proxy.url,
      REQUEST_WAIT_SECONDS: '0',
    });
    const scrape = async (url = replica.url) =>
      (await system.api.at(url).as(METRICS_TOKEN).get('/metrics')).text;
    const oldest = async () =>
      Number(/^payonce_oldest_pending_operation_seconds (.*)/m.exec(await scrape())![1]);
    const { id } = (await system.api.pay()).body;
    await system.api.pay({ payment_method: undefined });
    system.advance(HOUR_MS);
    expect(await oldest()).toBe(0);

    system.stripe.faults.add({ call: 'refund', kind: 'drop_reply' });
    await system.api.at(replica.url).post(`/payments/${id}/refunds`);
    system.advance(10 * MINUTE_MS);
    expect(Math.floor((await oldest()) / 60)).toBe(10);
    expect(await scrape(system.service.url)).toContain(
      'payonce_time_to_settle_seconds_count{actor="request"} 2',
    );

    proxy.setDown(true);
    expect(await scrape()).toContain('payonce_database_up 0');
    await eventually(async () => {
      expect(await scrape()).toContain(
        'payonce_stripe_calls_total{call="refund",outcome="unknown"} 1',
      );
    });
  });
});
