import { expect, it } from 'vitest';
import { MINUTE_MS } from '#core';
import { Runner } from '#operations';
import { Reconciler } from '#reconciler';
import { eventually, startSystem, type System } from '../support/system.js';

const NO_WAIT = { REQUEST_WAIT_SECONDS: '0' };
const EU = { STRIPE_EU_SECRET_KEY: 'sk_test_acct_eu_1' };

const times = <Result>(count: number, work: (n: number) => Promise<Result>) =>
  Promise.all(Array.from({ length: count }, (_, n) => work(n)));

async function statuses(system: System) {
  const rows = await system.sql('SELECT status, COUNT(*) count FROM payments GROUP BY status');
  return Object.fromEntries(rows.map(({ status, count }) => [status, count]));
}

it('serves a burst past the limit on three replicas with no read and no failure', async () => {
  const system = await startSystem({ env: NO_WAIT });
  const apis = [
    system.api,
    ...(await times(2, async () => system.api.at((await system.replica()).url))),
  ];
  system.stripe.limits.set({ perSecond: 100 });
  await times(300, (n) => apis[n % 3]!.pay());
  await eventually(async () => expect(await statuses(system)).toEqual({ succeeded: 300 }), 200);

  const { served, refused } = system.stripe.limits.usage();
  expect(served).toMatchObject({ create: 300, confirm: 300 });
  // Each payment can be refused once before the limit is known.
  expect((refused.create ?? 0) + (refused.confirm ?? 0) + (served.retrieve ?? 0)).toBeLessThan(400);
});

it('refuses before the claim what could not be charged in its window', async () => {
  const [perSecond, windowSeconds] = [25, 40];
  const system = await startSystem({
    role: 'api',
    env: { ...NO_WAIT, CHARGE_WINDOW_SECONDS: String(windowSeconds) },
  });
  system.stripe.limits.set({ perSecond });
  const replies = await times(800, (n) => system.api.pay({}, `key-${n}`));
  const accepted = replies.filter(({ status }) => status < 300);

  expect(replies.find(({ status }) => status === 429)).toMatchObject({
    headers: { 'retry-after': expect.stringMatching(/^[1-9]\d*$/) },
    body: { code: 'too_many_requests', retry: 'same_key' },
  });
  expect(await system.sql('SELECT id FROM operations')).toHaveLength(accepted.length);
  expect((await statuses(system)).pending).toBeLessThan((perSecond / 2) * windowSeconds);
  system.stripe.limits.set({});
});

it('takes a backlog oldest first, holding only some of it at a time', async () => {
  const system = await startSystem({ role: 'api', env: NO_WAIT });
  system.stripe.faults.add({ call: 'create', kind: 'proxy_503', count: 'always' });
  await times(300, () => system.api.pay());
  await system.get(Runner).drain();
  system.stripe.faults.clear();
  system.advance(MINUTE_MS);
  const gates = Array.from({ length: 256 }, () =>
    system.stripe.hold({ call: 'create', at: 'request' }),
  );
  const pass = (await system.replica('api')).app.get(Reconciler).pass();
  const calls = await Promise.all(gates.map(({ reached }) => reached));
  const oldest = await system.sql('SELECT id FROM payments ORDER BY operation_id LIMIT 256');
  for (const gate of gates) gate.release();
  await pass;

  expect(calls.map(({ metadata }) => metadata.payonce_payment).sort()).toEqual(
    oldest.map(({ id }) => id).sort(),
  );
  expect(await statuses(system)).toEqual({ succeeded: 300 });
});

it("settles one account's payment while another's backlog hangs at Stripe", async () => {
  const system = await startSystem({ role: 'api', env: { ...NO_WAIT, ...EU } });
  const eu = system.stripe.account('eu');
  const boutique = await system.apiFor({ role: 'merchant', tenant: 'boutique', account: 'eu' });
  system.stripe.faults.add({ call: 'create', kind: 'proxy_503', count: 'always' });
  eu.faults.add({ call: 'create', kind: 'proxy_503' });
  await times(150, () => system.api.pay());
  const { id } = (await boutique.pay()).body;
  await times(150, () => system.api.pay());
  await system.get(Runner).drain();
  system.stripe.faults.clear();
  for (let gates = 0; gates < 300; gates++) system.stripe.hold({ call: 'create', at: 'request' });
  system.advance(MINUTE_MS);
  await system.replica('worker', { STRIPE_DEADLINE_SECONDS: '300', STRIPE_BACKGROUND_RPS: '20' });

  await eventually(async () => expect((await boutique.payment(id)).status).toBe('succeeded'));
});

it('ends the backoffs of an outage as soon as Stripe answers again', async () => {
  const system = await startSystem({ role: 'api', env: NO_WAIT });
  system.stripe.faults.add({ call: 'create', kind: 'proxy_503', count: 'always' });
  await times(10, () => system.api.pay());
  await system.get(Runner).drain();
  await system.sql('UPDATE operations SET due_at = due_at + INTERVAL 2 MINUTE');
  system.stripe.faults.clear();
  await system.api.pay();

  await eventually(async () => {
    await system.get(Reconciler).startDue();
    expect(await statuses(system)).toEqual({ succeeded: 11 });
  });
});

it.each(['create', 'confirm'] as const)(
  'lets a shopper pay again at once after an outage of %s, with no worker reaching the old payment',
  async (call) => {
    const system = await startSystem({ role: 'api' });
    const replica = await system.replica('api', NO_WAIT);
    system.stripe.faults.add({ call, kind: 'proxy_503', count: 'always' });
    const old = await times(3, (n) =>
      system.api.at(replica.url).pay({ reference: `order-${n}` }, `key-${n}`),
    );
    await replica.stop();
    system.stripe.faults.clear();
    system.advance(6 * MINUTE_MS);

    expect((await system.api.pay({ reference: 'order-0' })).body.status).toBe('succeeded');
    expect((await system.api.pay({ reference: 'order-1' }, 'key-1')).body.retry).toBe('new_key');
    expect((await system.api.payment(old[2]!.body.id)).status).toBe('failed');
  },
);
