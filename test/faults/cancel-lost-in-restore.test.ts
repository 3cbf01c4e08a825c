import { expect, it } from 'vitest';
import { HOUR_MS } from '#core';
import { Recovery } from '#payments';
import { Reconciler } from '#reconciler';
import { backUp } from '../support/backup.js';
import { startSystem, type System } from '../support/system.js';

/** A refund that Stripe keeps refusing, so that it waits unsent. */
async function unsentRefund(system: System, amount: number) {
  const { id } = (await system.api.pay({ amount: 10_000 })).body;
  system.stripe.faults.add({ call: 'refund', kind: 'forbidden', count: 'always' });
  const hasty = await system.replica('api', { REQUEST_WAIT_SECONDS: '0' });
  const { body } = await system.api.at(hasty.url).post(`/payments/${id}/refunds`, { amount });
  await hasty.stop();
  return body;
}

it('holds back the unsent refunds of a backup that `recover` is told of, and no later one', async () => {
  const system = await startSystem({ role: 'api' });
  const { id } = await unsentRefund(system, 1300);
  const { since, restore } = await backUp(system);
  expect((await system.api.post(`/refunds/${id}/cancel`)).status).toBe(200);
  await restore();
  system.advance(HOUR_MS);
  await unsentRefund(system, 700);
  system.stripe.faults.clear();

  await system.get(Recovery).recover('default', since);
  system.advance(HOUR_MS);
  await (await system.replica('api')).app.get(Reconciler).pass();

  expect(system.stripe.refunds.list().map(({ amount }) => amount)).toEqual([700]);
  const { body } = await system.api.get(`/refunds/${id}`);
  expect(body).toMatchObject({ status: 'pending', flagged: true });
});
