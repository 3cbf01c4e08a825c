import { expect, it } from 'vitest';
import { newId } from '#core';
import { PaymentStore } from '../../libs/payments/src/store/payment.store.js';
import { Operations } from '#operations';
import { startSystem, useSystem } from '../support/system.js';

const system = useSystem({ role: 'api' });

// The kind is read from the server's error, which MySQL and MariaDB word differently.
it('says which conflict a commit met', async () => {
  const { body } = await system.api.pay({ reference: "it's 'for key' one_operation_per_key" });
  const store = system.get(PaymentStore);
  const paid = await store.payment(body.id);
  const operation = (await system.get(Operations).get(paid.operationId))!;
  const note = { operationId: null, actor: 'request', step: 'test', result: 'ok' } as any;
  const another = { ...paid, id: newId('pay'), providerId: 'pi_other', succeededAt: null };
  const kindOf = (change: object) =>
    store.commit({ payment: another, note, ...change }).catch((error) => error.kind);

  expect(await kindOf({ claim: { ...operation, id: newId('op') } })).toBe('key_taken');
  expect(await kindOf({ claim: { ...operation, keyDigest: null } })).toBe('key_taken');
  expect(await kindOf({})).toBe('reference_taken');
  for (const version of [paid.version - 1, paid.version + 1]) {
    expect(await kindOf({ before: { ...paid, version }, payment: paid })).toBe('stale_version');
  }
});

it('backs off when a unique key refuses a commit for good', async () => {
  const own = await startSystem({ role: 'api', env: { REQUEST_WAIT_SECONDS: '1' } });
  const { body: other } = await own.api.pay();
  const gate = own.stripe.hold({ call: 'create', at: 'reply' });
  const paying = own.api.pay();
  await gate.reached;
  const intent = own.stripe.intents.list().find(({ id }) => id !== other.provider_id)!;
  await own.sql('UPDATE payments SET provider_id = ? WHERE id = ?', [intent.id, other.id]);
  own.stripe.calls.clear();
  gate.release();
  const { status, body } = await paying;
  const resent = own.stripe.calls.count({ call: 'create' });
  const stuck = await own.sql('SELECT last_error FROM operations WHERE subject_id = ?', [body.id]);
  // Lets a request that is still sending finish.
  await own.sql("UPDATE payments SET provider_id = 'pi_other' WHERE id = ?", [other.id]);

  expect({ status, resent }).toEqual({ status: 202, resent: 0 });
  expect(stuck).toEqual([{ last_error: `A unique key refuses ${body.id}` }]);
});

it('records a change however many commits of other replicas get in before it', async () => {
  const { id } = (await system.api.pay()).body;
  const store = system.get(PaymentStore);
  const note = { operationId: null, actor: 'request', step: 'test', result: 'ok' } as any;
  let rivals = 60;
  await store.update(id, async (payment) => {
    if (rivals-- > 0) await store.commit({ before: payment, payment, note });
    return { payment: { ...payment, failedTries: 7 }, note };
  });

  expect((await store.payment(id)).failedTries).toBe(7);
});
