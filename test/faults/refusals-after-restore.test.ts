import { expect, it } from 'vitest';
import { backUp } from '../support/backup.js';
import { startSystem } from '../support/system.js';

it('gives no final refusal from a restored database that it could not check', async () => {
  const system = await startSystem({ role: 'api' });
  const hold = async (reference: string) =>
    (await system.api.pay({ capture_method: 'manual', reference })).body;
  const [captured, freed] = [await hold('captured'), await hold('freed')];
  const { restore } = await backUp(system);
  await system.api.post(`/payments/${captured.id}/capture`, {});
  await system.api.post(`/payments/${freed.id}/cancel`, {});
  const lost = await hold('lost');
  const refund = (await system.api.post(`/payments/${captured.id}/refunds`, { amount: 1 })).body;
  await restore();
  system.stripe.faults.add({ call: 'list', kind: 'proxy_503', count: 'always' });
  const api = system.api.at((await system.replica('api')).url);
  const ask = async () => [
    await api.get(`/payments/${lost.id}`),
    await api.get(`/refunds/${refund.id}`),
    await api.post(`/payments/${lost.id}/capture`, {}),
    await api.post(`/payments/${captured.id}/refunds`, { amount: 2 }),
    await api.pay({ reference: 'freed' }),
    await api.get('/payments/pay_none'),
  ];

  expect((await ask()).map(({ status, body }) => [status, body.retry])).toEqual(
    Array(6).fill([503, 'same_key']),
  );
  system.stripe.faults.clear();
  // A request waits only so long for the check.
  await expect.poll(async () => (await api.get(`/payments/${lost.id}`)).status).toBe(200);
  expect((await ask()).map(({ status }) => status)).toEqual([200, 200, 200, 201, 201, 404]);
});
