import { expect, it } from 'vitest';
import { MINUTE_MS } from '#core';
import { Execution, type Operation } from '#operations';
import { eventually, startSystem, type System } from '../support/system.js';

const NO_WAIT = { role: 'api', env: { REQUEST_WAIT_SECONDS: '0' } } as const;

/** Payments that Stripe charged, whose replies never came. */
async function loseReplies(system: System, count: number, metadata = {}) {
  system.stripe.faults.add({ call: 'confirm', kind: 'drop_reply', count });
  const replies = await Promise.all(
    Array.from({ length: count }, () => system.api.pay({ metadata })),
  );
  await eventually(async () => {
    expect(await system.sql('SELECT id FROM operations WHERE leased_until IS NOT NULL')).toEqual(
      [],
    );
  });
  return replies.map(({ body }) => body.id as string);
}

it('settles a lost reply from `payonce reconcile`, for an outside cron', async () => {
  const system = await startSystem(NO_WAIT);
  const [id] = await loseReplies(system, 1);
  await system.sql('UPDATE operations SET due_at = created_at');
  const { code, json } = await system.command(['reconcile', '--json']);

  expect({ code, operations: json.operations }).toEqual({ code: 0, operations: 1 });
  expect((await system.api.get(`/payments/${id}/history`)).body.data.at(-1)).toMatchObject({
    actor: 'reconciler',
    status: 'succeeded',
  });
});

it('does not call Stripe when nothing is due', async () => {
  const system = await startSystem({ role: 'api' });
  await system.reconcile();
  expect(system.stripe.calls.count()).toBe(0);

  await system.api.pay();
  await system.reconcile(MINUTE_MS);
  system.stripe.calls.clear();
  expect(await system.reconcile(MINUTE_MS / 2)).toMatchObject({ operations: 0, stripe_events: 0 });
  expect(system.stripe.calls.count()).toBe(0);
});

it('reaches a good row behind two batches of bad ones, which back off with jitter up to a cap', async () => {
  const system = await startSystem({
    ...NO_WAIT,
    env: { ...NO_WAIT.env, STRIPE_BACKGROUND_RPS: '100' },
  });
  const metadata = { fate: 'unreadable' };
  system.stripe.events.hide({ count: 10_000 });
  await loseReplies(system, 200, metadata);
  system.stripe.faults.add({ call: 'retrieve', kind: 'proxy_503', metadata, count: 'always' });
  const [good] = await loseReplies(system, 1);
  await system.sql('UPDATE operations SET attempts = 50');
  system.advance(MINUTE_MS);
  const frozen = system.clock.now();
  system.clock.now = () => frozen;

  expect((await system.reconcile()).operations).toBe(201);
  expect((await system.api.payment(good!)).status).toBe('succeeded');
  expect((await system.reconcile()).operations).toBe(0);
  const waits = (await system.sql('SELECT due_at FROM operations WHERE due_at IS NOT NULL')).map(
    (row) => row.due_at - frozen.getTime(),
  );
  expect(Math.min(...waits)).toBeGreaterThanOrEqual(15_000);
  expect(Math.max(...waits)).toBeLessThanOrEqual(30_000);
  expect(new Set(waits).size).toBeGreaterThan(100);
});

it('tries again within half a minute when the database fails a row that was often retried', async () => {
  const system = await startSystem(NO_WAIT);
  system.stripe.events.hide({ count: 100 });
  const [id] = await loseReplies(system, 1);
  await system.sql('UPDATE operations SET attempts = 12');
  await system.sql(`CREATE TRIGGER deadlock BEFORE INSERT ON payment_history FOR EACH ROW
    SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1213, MESSAGE_TEXT = 'Deadlock found'`);
  const state = () =>
    system.sql(
      'SELECT status, last_error FROM payments JOIN operations ON subject_id = payments.id WHERE payments.id = ?',
      [id],
    );

  await system.reconcile(MINUTE_MS);
  expect(await state()).toEqual([{ status: 'pending', last_error: 'Deadlock found' }]);

  await system.sql('DROP TRIGGER deadlock');
  await system.reconcile(MINUTE_MS / 2);
  expect(await state()).toMatchObject([{ status: 'succeeded' }]);
});

it('backs off from a row that makes the worker throw, and goes on with the others', async () => {
  const system = await startSystem(NO_WAIT);
  system.stripe.events.hide({ count: 100 });
  const [broken, sound] = await loseReplies(system, 2);
  await system.sql("UPDATE operations SET subject_id = 'pay_missing' WHERE subject_id = ?", [
    broken,
  ]);
  await system.reconcile(MINUTE_MS);

  expect((await system.api.payment(sound!)).status).toBe('succeeded');
  expect(
    await system.sql('SELECT last_error, lease_owner FROM operations WHERE due_at IS NOT NULL'),
  ).toEqual([{ last_error: expect.stringContaining('pay_missing'), lease_owner: null }]);
});

it('keeps the lease on an operation for as long as its Stripe call runs', async () => {
  const system = await startSystem(NO_WAIT);
  const slow = system.stripe.hold({ call: 'confirm', at: 'running' });
  await system.api.pay();
  await slow.reached;
  system.advance(MINUTE_MS);
  await eventually(async () => {
    expect(
      await system.sql('SELECT id FROM operations WHERE leased_until > ?', [system.clock.now()]),
    ).toHaveLength(1);
  });

  expect((await system.reconcile()).operations).toBe(0);
});

it("does not let a waiting client's quick tries put off the next one", () => {
  const now = new Date();
  // As after ten seconds of an outage.
  const operation = { attempts: 17 } as Operation;
  const waitMs = (execution: Execution) =>
    execution.backOff('HTTP 503', now).progress.dueAt!.getTime() - now.getTime();

  expect(waitMs(new Execution('request', operation, Date.now()))).toBeLessThanOrEqual(5_000);
  expect(waitMs(new Execution('reconciler', operation))).toBeGreaterThanOrEqual(15_000);
});
