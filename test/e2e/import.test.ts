import { describe, expect, it } from 'vitest';
import { Tenants } from '#access';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '#core';
import { Runner } from '#operations';
import { readFeed } from '../support/events.js';
import { backUp } from '../support/backup.js';
import { settle } from '../support/flows.js';
import { OldShop } from '../support/old-shop.js';
import { eventually, startSystem, type SystemOptions } from '../support/system.js';

async function startShop(options: SystemOptions = {}) {
  const system = await startSystem({ role: 'api', ...options });
  return { system, api: system.api, stripe: system.stripe, old: new OldShop(system) };
}

describe.each([
  ['an intent', true],
  ['no intent', false],
])('an earlier charge with %s', (_, withIntent) => {
  it('comes in with its refunds and disputes, in silence, and is refundable for what is left', async () => {
    const { system, api, stripe, old } = await startShop();
    const paid = old.charge('A-1', { withIntent, amount: 5000, email: 'Ada@Example.com' });
    old.refund(paid, 1000);
    const failed = old.refund(paid, 700);
    stripe.refunds.setStatus({ id: failed.id, status: 'failed', at: old.daysAgo(20) });
    const disputed = old.charge('A-2', { withIntent, amount: 3000 });
    stripe.disputes.open({ intent: old.idOf(disputed), at: old.daysAgo(3) });

    expect(await old.import()).toMatchObject({ imported: 2, skipped: 0, refunds: 2, disputes: 1 });
    const payment = await old.payment('A-1');
    expect(payment).toMatchObject({
      origin: 'import',
      status: 'succeeded',
      provider_id: old.idOf(paid),
      charge_id: paid.id,
      amount_captured: 5000,
      amount_refunded: 1000,
      amount_refundable: 4000,
      metadata: { order: 'A-1' },
      payment_method_details: { type: 'card', last4: '4242' },
      created_at: new Date(paid.created * 1000).toISOString(),
    });
    expect((await api.get('/payments?email=ada@example.com')).body.data).toEqual([payment]);
    expect((await old.payment('A-2')).dispute_status).toBe('needs_response');
    await settle(system);
    expect(await readFeed(api)).toEqual([]);

    stripe.faults.add({ call: 'refund', kind: 'drop_reply' });
    const refund = await api.post(`/payments/${payment.id}/refunds`);
    expect(refund.body).toMatchObject({ status: 'succeeded', amount: 4000 });
    expect(stripe.refunds.list().map(({ amount }) => amount)).toEqual([1000, 700, 4000]);
  });

  it.each([true, false])('is watched from then on (webhooks: %s)', async (webhooks) => {
    const { system, api, stripe, old } = await startShop({ webhooks });
    const [refunded, disputed] = ['B-1', 'B-2'].map((order) => old.charge(order, { withIntent }));
    await old.import();
    stripe.refunds.create({ intent: old.idOf(refunded!), amount: 500 });
    stripe.disputes.open({ intent: old.idOf(disputed!) });
    await eventually(async () => {
      await system.reconcile(webhooks ? 0 : MINUTE_MS);
      const types = (await readFeed(api)).map(({ type }) => type);
      expect(types.sort()).toEqual(['dispute.created', 'refund.succeeded']);
    });
    expect((await old.payment('B-1')).amount_refunded).toBe(500);
  });

  it('is captured, cancelled or seen to run out if it is an open hold', async () => {
    const { system, api, stripe, old } = await startShop();
    const hold = { withIntent, capture: false, at: old.daysAgo(1) };
    const charges = ['kept', 'dropped', 'forgotten', 'taken'].map((order) =>
      old.charge(order, hold),
    );
    expect((await old.import()).imported).toBe(4);
    const [kept, dropped, , taken] = await Promise.all(
      charges.map((one) => old.payment(one.metadata.order!)),
    );
    expect(kept).toMatchObject({ status: 'requires_capture', capture_method: 'manual' });

    stripe.faults.add({ call: ['capture', 'capture_charge'], kind: 'drop_reply' });
    const captured = await api.post(`/payments/${kept.id}/capture`, { amount: 1200 });
    expect(captured.body).toMatchObject({ status: 'succeeded', amount_captured: 1200 });
    stripe.faults.add({ call: ['cancel', 'refund'], kind: 'drop_reply' });
    expect((await api.post(`/payments/${dropped.id}/cancel`)).body.status).toBe('canceled');

    // The old system captures this one unseen. A cancel must not give its money back.
    (withIntent ? stripe.intents : stripe.charges).capture({ id: taken.provider_id });
    expect((await api.post(`/payments/${taken.id}/cancel`)).status).toBe(402);
    expect(await old.payment('taken')).toMatchObject({
      status: 'succeeded',
      amount_refundable: 1999,
    });

    await system.reconcile(7 * DAY_MS);
    expect((await old.payment('forgotten')).status).toBe('canceled');
    const moved = stripe.charges.list().map((one) => [one.amount_captured, one.amount_refunded]);
    expect(moved).toEqual([
      [1200, 0],
      [1999, 0],
    ]);
  });
});

describe('an import', () => {
  it('leaves out what took no money, what is ours, and what is older than asked', async () => {
    const { api, stripe, old } = await startShop();
    old.charge('declined', { paymentMethod: 'pm_card_chargeDeclined' });
    old.charge('ancient', { at: old.daysAgo(2000) });
    const released = old.charge('released', { capture: false, at: old.daysAgo(1) });
    stripe.intents.cancel({ id: old.idOf(released) });
    const retried = old.charge('retried', { paymentMethod: 'pm_card_chargeDeclined' });
    stripe.intents.confirm({ id: old.idOf(retried) });
    await api.pay();

    expect(await old.import()).toMatchObject({ imported: 1, skipped: 4 });
    expect(await old.import()).toMatchObject({ imported: 0, skipped: 5 });
    const { data } = (await api.get('/payments')).body;
    expect(data.map(({ reference }: any) => reference)).toEqual([null, 'retried']);
  });

  it('takes every refund of a charge that has more than its listing shows, and no capture reversal', async () => {
    const { stripe, old } = await startShop();
    const often = old.charge('often');
    for (let count = 0; count < 12; count++) old.refund(often, 100);
    const partial = old.charge('partial', { capture: false, amount: 10000, at: old.daysAgo(1) });
    stripe.intents.capture({ id: old.idOf(partial), amount: 6000 });
    stripe.books.bookWholeHold({ charge: partial.id });

    expect((await old.import()).refunds).toBe(12);
    expect((await old.payment('often')).amount_refundable).toBe(799);
    expect(await old.payment('partial')).toMatchObject({ amount_refundable: 6000, flagged: false });
  });

  it('resumes at its last page, with what was made meanwhile, in few calls', async () => {
    const { system, stripe, old } = await startShop();
    const charges = Array.from({ length: 350 }, (_, index) =>
      old.charge(`R-${index}`, { at: old.daysAgo(400 - index / 2) }),
    );
    stripe.disputes.open({ intent: old.idOf(charges[0]!), at: old.daysAgo(300) });
    let pages = 0;
    const breakOff = () => {
      if (++pages === 2)
        stripe.faults.add({ call: 'list_charges', kind: 'error_before_work', count: 3 });
    };
    await expect(old.import({ onProgress: breakOff })).rejects.toThrow(/500/);
    old.charge('late', { at: system.clock.now() });

    stripe.calls.clear();
    expect(await old.import()).toMatchObject({
      resumed: true,
      imported: 151,
      skipped: 0,
      disputes: 1,
    });
    expect(stripe.calls.list()).toHaveLength(5);
    expect(await system.sql('SELECT COUNT(*) n FROM payments')).toEqual([{ n: 351 }]);
    expect(await system.sql("SELECT COUNT(*) n FROM postings WHERE kind = 'charge'")).toEqual([
      { n: 351 },
    ]);
  });

  it('resumes among the disputes with those that were opened meanwhile', async () => {
    const { system, stripe, old } = await startShop();
    for (let index = 0; index < 101; index++)
      stripe.disputes.open({ intent: old.idOf(old.charge(`D-${index}`)), at: old.daysAgo(80) });
    const breakOff = (phase: string) => {
      if (phase === 'disputes') throw new Error('killed');
    };
    await expect(old.import({ onProgress: breakOff })).rejects.toThrow('killed');
    stripe.disputes.open({ intent: old.idOf(old.charge('late', { at: system.clock.now() })) });

    expect(await old.import()).toMatchObject({ resumed: true, imported: 1, disputes: 2 });
  });

  it('sends the event of a dispute that began after its payment came in', async () => {
    const { system, api, stripe, old } = await startShop({ webhooks: false });
    const charge = old.charge('disputed');
    await old.import();
    system.advance(MINUTE_MS);
    stripe.disputes.open({ intent: old.idOf(charge) });
    await old.import();
    await system.reconcile(MINUTE_MS);
    expect((await readFeed(api)).map(({ type }) => type)).toEqual(['dispute.created']);
  });

  it('sends the event of a dispute from the second in which its payment came in', async () => {
    const { system, api, stripe, old } = await startShop({ webhooks: false });
    const charge = old.charge('disputed');
    await old.import();
    const [{ at }] = await system.sql(
      'SELECT created_at at FROM payment_history WHERE version = 1',
    );
    stripe.disputes.lose({ id: stripe.disputes.open({ intent: old.idOf(charge), at }).id });
    await old.import();
    await system.reconcile(MINUTE_MS);
    expect((await readFeed(api)).map(({ type }) => type)).toEqual(['dispute.closed']);
  });

  it('hears at once that the old code has captured a hold with no intent', async () => {
    const { system, api, stripe, old } = await startShop();
    const { id } = old.charge('held', { withIntent: false, capture: false, at: old.daysAgo(2) });
    await old.import();
    await system.reconcile();

    stripe.charges.capture({ id });
    await system.reconcile(15 * MINUTE_MS);

    expect((await readFeed(api)).map(({ type }) => type)).toEqual(['payment.succeeded']);
  });

  it('knows a hold with no intent to have run out, though Stripe does not call it refunded', async () => {
    const { system, stripe, old } = await startShop();
    const hold = { withIntent: false, capture: false };
    const holds = [old.charge('gone', hold), old.charge('open', { ...hold, at: old.daysAgo(1) })];
    const unrefund = (charge = holds[0]!) => {
      expect(stripe.charges.list({ include: 'all' })).toContainEqual(
        expect.objectContaining({ id: charge.id, refunded: true }),
      );
      stripe.books.tamper({ id: charge.id, changes: { refunded: false, amount_refunded: 0 } });
    };
    unrefund();
    expect(await old.import()).toMatchObject({ imported: 1, skipped: 1 });

    system.advance(7 * DAY_MS);
    unrefund(holds[1]);
    await system.reconcile();
    expect((await old.payment('open')).status).toBe('canceled');
  });

  it("fails a debit of Stripe Checkout's that bounces, though its intent cannot be cancelled", async () => {
    const { system, api, stripe, old } = await startShop();
    const id = await old.startDebit('bouncing');
    stripe.books.tamper({ id, changes: { payment_details: { order_reference: 'cs_test_1' } } });
    await old.import();

    stripe.intents.failProcessing({ id });
    // Its session may still be open.
    await system.reconcile(HOUR_MS);
    expect((await old.payment('bouncing')).status).toBe('pending');
    await system.reconcile(DAY_MS);
    expect((await readFeed(api)).map(({ type }) => type)).toEqual(['payment.failed']);
    expect((await api.pay({ reference: 'bouncing' })).body.status).toBe('succeeded');
  });

  it('does not make the first payment wait for a listing of all the years since its own', async () => {
    const { system, api, stripe, old } = await startShop();
    old.charge('ancient', { at: old.daysAgo(900) });
    await old.import();
    await system.sql('DELETE FROM restore_checks');
    stripe.calls.clear();
    await api.at((await system.replica('api')).url).pay();
    const [check] = stripe.calls.list({ call: 'list_intents' });
    expect((check!.params.created as any).gte * 1000).toBeGreaterThan(old.daysAgo(1).getTime());
  });

  it('is refused for an account that has no key, and leaves its tenant free to move', async () => {
    const { system, old } = await startShop();
    await system.get(Tenants).ensure('abroad', 'eu');
    await expect(old.import({ tenant: 'abroad' })).rejects.toThrow(
      'STRIPE_EU_SECRET_KEY is not set',
    );
    expect((await system.get(Tenants).ensure('abroad', 'default')).firstAccount).toBe('default');
  });

  it('adds nothing twice when two run at once', async () => {
    const { system, old } = await startShop();
    for (let index = 0; index < 30; index++) old.refund(old.charge(`T-${index}`), 100);
    const [one, other] = await Promise.all([old.import(), old.import()]);
    expect([one.imported + other.imported, one.set_aside, other.set_aside]).toEqual([30, [], []]);
    expect(await system.sql('SELECT COUNT(*) n FROM refunds')).toEqual([{ n: 30 }]);
  });

  it('sets aside a payment that it cannot read, and takes the others', async () => {
    const { stripe, old } = await startShop();
    const odd = old.charge('odd');
    old.charge('plain');
    stripe.intents.setStatus({ id: old.idOf(odd), status: 'mislaid' });
    expect(await old.import()).toMatchObject({
      imported: 1,
      set_aside: [{ id: odd.id, reason: expect.stringContaining('unknown status mislaid') }],
    });
  });

  it('gives payments and refunds their ids and keys back after a restore', async () => {
    const { system, api, stripe, old } = await startShop();
    old.charge('lost');
    const { restore } = await backUp(system);
    await old.import();
    const { id } = await old.payment('lost');
    const refund = await api.post(`/payments/${id}/refunds`, { amount: 300 }, 'once');
    await restore();
    system.advance(48 * HOUR_MS);

    await old.import();
    expect((await api.post(`/payments/${id}/refunds`, { amount: 300 }, 'once')).body).toMatchObject(
      { id: refund.body.id, status: 'succeeded' },
    );
    expect(stripe.refunds.list()).toHaveLength(1);
  });
});

describe('a reference that was paid before the import', () => {
  it('is on both of two old charges, and cannot be paid again', async () => {
    const { api, stripe, old } = await startShop();
    old.charge('twice');
    old.charge('twice', { withIntent: false });
    await old.import();
    expect((await api.get('/payments?reference=twice')).body.data).toHaveLength(2);
    expect((await api.pay({ reference: 'twice' })).body.code).toBe('reference_in_use');
    expect(stripe.charges.list()).toHaveLength(2);
  });

  it.each([0, 1])(
    'stays taken when either of two holds is cancelled, until both are (%i)',
    async (first) => {
      const { api, old } = await startShop();
      for (const days of [1, 2]) old.charge('held', { capture: false, at: old.daysAgo(days) });
      await old.import();
      const { data: holds } = (await api.get('/payments?reference=held')).body;
      await api.post(`/payments/${holds[first].id}/cancel`);
      expect((await api.pay({ reference: 'held' })).body.code).toBe('reference_in_use');
      await api.post(`/payments/${holds[1 - first].id}/cancel`);
      expect((await api.pay({ reference: 'held' })).body.status).toBe('succeeded');
    },
  );

  it('stops a payment that waits for a card here, and flags one that has been paid', async () => {
    const { system, api, stripe, old } = await startShop();
    old.charge('waiting');
    old.charge('repaid');
    const waiting = (await api.pay({ reference: 'waiting', payment_method: undefined })).body;
    const repaid = (await api.pay({ reference: 'repaid' })).body;

    expect((await old.import()).flagged).toContain(repaid.id);
    await system.reconcile();
    expect(await api.payment(repaid.id)).toMatchObject({ status: 'succeeded', flagged: true });
    expect(stripe.intents.get({ id: waiting.provider_id }).status).toBe('canceled');
    expect((await api.pay({ reference: 'waiting' })).body.code).toBe('reference_in_use');
    expect((await old.import()).flagged).toEqual([]);
  });

  it('does not flag a payment that is closing with nothing sent', async () => {
    const { system, api, stripe, old } = await startShop({ env: { REQUEST_WAIT_SECONDS: '0' } });
    old.charge('order');
    stripe.faults.add({ call: 'create', kind: 'proxy_503', count: 'always' });
    const { id } = (await api.pay({ reference: 'order' })).body;
    await system.get(Runner).drain();
    // As a recovery leaves one whose reference it has taken.
    await system.sql("UPDATE payments SET closing = 'replaced', claims_reference = NULL");

    expect((await old.import()).flagged).toEqual([]);
    await system.reconcile(MINUTE_MS);
    expect(await api.payment(id)).toMatchObject({ status: 'canceled', flagged: false });
  });

  it('is added by a second import, if the first was given the wrong key', async () => {
    const { api, old } = await startShop();
    old.charge('late-named');
    expect((await old.import({ referenceKey: 'constructor' })).without_reference).toBe(1);
    expect(await old.import({ referenceKey: 'still-wrong' })).toMatchObject({
      without_reference: 1,
      given_reference: 0,
    });
    expect(await old.import()).toMatchObject({ without_reference: 0, given_reference: 1 });
    expect((await api.pay({ reference: 'late-named' })).body.code).toBe('reference_in_use');
  });

  it('replaces one that came from the wrong key, which passes to a payment that keeps it', async () => {
    const { api, old } = await startShop();
    old.charge('', { metadata: { user: '77' }, at: old.daysAgo(200) });
    const at = old.daysAgo(100);
    const renamed = old.charge('', { metadata: { user: '77', order: 'D-1' }, at });
    const request = { tenant: 'shop', referenceKey: 'user', books: old.books };
    await old.importer.importOne(renamed.id, request);
    await old.import(request);

    expect((await old.import()).given_reference).toBe(1);
    expect((await old.payment('D-1')).charge_id).toBe(renamed.id);
    for (const reference of ['D-1', '77'])
      expect((await api.pay({ reference })).body.code).toBe('reference_in_use');
  });
});

it('payonce import takes one payment or all, and says what it needs', async () => {
  const { system, stripe, old } = await startShop();
  const [one] = ['C-1', 'C-2'].map((order) => old.charge(order));
  stripe.disputes.open({ intent: old.idOf(one!) });
  const run = (...flags: string[]) => system.command(['import', '--tenant', 'shop', ...flags]);

  const single = await run('--id', old.idOf(one!), '--reference-from', 'order', '--json');
  expect(single).toMatchObject({ code: 0, json: { imported: 1, skipped: 0, disputes: 1 } });
  const [all, neither] = await Promise.all([run('--since', '2020-01-01'), run()]);
  expect(all).toMatchObject({ code: 0, stderr: expect.stringContaining('charges: 1 imported') });
  expect(all.stdout).toContain('1 have no reference: run this again with --reference-from');
  expect(neither).toMatchObject({ code: 2, stderr: expect.stringContaining('Give --since') });

  await system.command(['key', 'create', '--role', 'merchant', '--tenant', 'second']);
  const [named, missing, elsewhere] = await Promise.all([
    run('--since', '2020-01-01', '--reference-from', 'order'),
    run('--id', 'pi_missing'),
    system.command(['import', '--tenant', 'second', '--since', '2020-01-01']),
  ]);
  expect(named.stdout).toContain('1 of those got their reference');
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining('Stripe refused') });
  expect(elsewhere.stdout).toContain('2 of those belong to another tenant');
});
