import { expect, it } from 'vitest';
import { DAY_MS, HOUR_MS } from '#core';
import { Recovery } from '#payments';
import { startSystem, type System } from '../support/system.js';

/** Dumps every table, and gives the function that puts the dump back. */
async function backUp(system: System) {
  const dump = new Map<string, Record<string, unknown>[]>();
  const tables = await system.sql(
    'SELECT table_name name FROM information_schema.tables WHERE table_schema = DATABASE()',
  );
  for (const { name } of tables) dump.set(name, await system.sql(`SELECT * FROM ${name}`));
  const since = system.clock.now();
  async function restore() {
    const statements = ['SET foreign_key_checks = 0'];
    const parameters = [];
    for (const [name, rows] of dump) {
      statements.push(`DELETE FROM ${name}`);
      const columns = Object.keys(rows[0] ?? {}).filter((column) => column !== 'holds_reference');
      if (rows.length === 0) continue;
      statements.push(`INSERT INTO ${name} (??) VALUES ?`);
      parameters.push(
        columns,
        rows.map((row) => columns.map((column) => row[column])),
      );
    }
    await system.sql([...statements, 'SET foreign_key_checks = 1'].join(';'), parameters);
  }
  return { since, restore };
}

function booksOf(system: System) {
  return Promise.all([
    system.sql(
      'SELECT id, provider_id, amount_captured, amount_refunded, reference FROM payments ORDER BY id',
    ),
    system.sql('SELECT provider_id, origin, status, amount FROM refunds ORDER BY provider_id'),
    system.sql('SELECT payment_id, kind, amount FROM postings ORDER BY 1, 2, 3'),
  ]);
}

it('restores an old dump, recovers, and replays the old keys with no new charge', async () => {
  const system = await startSystem({ role: 'api' });
  const { api, stripe } = system;
  const old = (await api.pay({ amount: 10_000 })).body;
  const held = (await api.pay({ capture_method: 'manual' })).body;
  const challenge = { payment_method: 'pm_card_authenticationRequired' };
  await api.pay({ ...challenge, reference: 'replaced' });
  const { since, restore } = await backUp(system);

  const token = await api.post('/checkout-tokens', {
    reference: 'browser',
    amount: 700,
    currency: 'usd',
  });
  const newcomer = await system.apiFor({ role: 'merchant', tenant: 'newcomer' });
  const lost = (await api.pay({ metadata: { cart: '7' } }, 'paid')).body;
  const requests = [
    () => api.pay({ metadata: { cart: '7' } }, 'paid'),
    () => api.pay({ payment_method: 'pm_card_chargeDeclined' }, 'declined'),
    () => api.pay({ reference: 'replaced' }, 'replacement'),
    () => api.post(`/payments/${old.id}/refunds`, { amount: 3000 }, 'refund-of-old'),
    () => api.post(`/payments/${lost.id}/refunds`, { amount: 500 }, 'refund-of-lost'),
  ];
  const outcomes = async () => {
    const told = [];
    for (const send of requests) {
      const { status, body } = await send();
      told.push({ status, id: (body.payment ?? body).id, metadata: body.metadata });
    }
    return told;
  };
  const before = await outcomes();
  const inBrowser = (secret: string) =>
    api.as(secret).post('/payments', { payment_method: 'pm_card_visa' }, 'paid');
  const browserPayment = (await inBrowser(token.body.token)).body;
  await newcomer.pay();
  await api.post(`/payments/${held.id}/capture`, { amount: 900 });
  stripe.refunds.create({ intent: old.provider_id, amount: 200 });
  stripe.disputes.open({ intent: old.provider_id, amount: 1000 });
  await system.reconcile();
  const books = await booksOf(system);
  const moved = () => [
    stripe.charges.list({ include: 'all' }).length,
    stripe.refunds.list().length,
  ];
  const movedBefore = moved();

  await restore();
  system.advance(2 * DAY_MS);
  const recover = () => system.command(['recover', '--since', since.toISOString(), '--json']);

  expect(await recover()).toMatchObject({
    code: 0,
    json: { payments_recovered: 5, refunds_recovered: 3 },
  });
  expect(await booksOf(system)).toEqual(books);
  expect(await outcomes()).toEqual(before);
  const reminted = await api.post('/checkout-tokens', {
    reference: 'browser',
    amount: 700,
    currency: 'usd',
  });
  expect((await inBrowser(reminted.body.token)).body.id).toBe(browserPayment.id);
  expect((await api.pay({ amount: 5 }, 'paid')).status).toBe(409);
  expect(await recover()).toMatchObject({
    code: 0,
    json: { payments_recovered: 0, refunds_recovered: 0 },
  });
  expect(moved()).toEqual(movedBefore);
});

it('attaches the intent that was used to a payment that the backup holds as pending', async () => {
  const system = await startSystem({ role: 'api' });
  system.stripe.faults.add({ call: 'create', kind: 'error_after_work' });
  const create = system.stripe.hold({ call: 'create', at: 'request' });
  const paying = system.api.pay();
  await create.reached;
  const { since, restore } = await backUp(system);
  create.release();
  const paid = (await paying).body;
  await restore();
  system.advance(HOUR_MS);
  await system.get(Recovery).recover('default', since);

  expect(await system.api.payment(paid.id)).toMatchObject({
    status: 'succeeded',
    provider_id: paid.provider_id,
  });
  expect(system.stripe.intents.list().map(({ status }) => status)).toEqual([
    'canceled',
    'succeeded',
  ]);
});

it('closes a lost intent that nobody has paid, so that its secret is worth nothing', async () => {
  const system = await startSystem({ role: 'api' });
  const { since, restore } = await backUp(system);
  const { provider_id } = (await system.api.pay({ payment_method: undefined }, 'unpaid')).body;
  await restore();
  await system.get(Recovery).recover('default', since);

  expect(system.stripe.intents.get({ id: provider_id }).status).toBe('canceled');
  expect((await system.api.pay({ payment_method: undefined }, 'unpaid')).status).toBe(402);
});

it("flags an order that was paid again before the recovery, and leaves others' intents alone", async () => {
  const system = await startSystem({ role: 'api' });
  const { since, restore } = await backUp(system);
  const first = (await system.api.pay({ reference: 'twice' }, 'twice')).body;
  const tags = system.stripe.intents.get({ id: first.provider_id }).metadata;
  system.stripe.charges.create({
    amount: 500,
    metadata: { ...tags, payonce_deployment: 'dep_staging', payonce_payment: 'pay_1' },
  });
  await restore();
  await system.api.pay({ reference: 'twice' }, 'twice');

  expect(await system.get(Recovery).recover('default', since)).toMatchObject({
    payments_recovered: 1,
    flagged: [first.id],
  });
  expect(await system.sql('SELECT amount FROM postings')).toHaveLength(2);
});
