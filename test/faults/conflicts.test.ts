import { expect, it } from 'vitest';
import { newId } from '#core';
import { PaymentStore } from '../../libs/payments/src/store/payment.store.js';
import { Operations } from '#operations';
import { useSystem } from '../support/system.js';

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
