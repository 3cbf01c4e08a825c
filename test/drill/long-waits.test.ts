import { expect, test } from 'vitest';
import { MINUTE_MS } from '#core';
import { LongWaits } from '../../libs/sandbox/src/drill/long-waits.js';
import { Rows } from '../../libs/sandbox/src/drill/system/rows.js';
import { openPayPal, passMinutes } from '../support/paypal.js';
import { startSystem } from '../support/system.js';

test.each([
  ['shows no hold', 30, false],
  ['reads as 404', 120, true],
])('the drill ends the watch of a failed payment whose order %s', async (_, minutes, isExpired) => {
  const system = await startSystem({ paypal: true, role: 'api', dailyReports: false });
  const queued = () => system.sql('SELECT id FROM operations WHERE due_at IS NOT NULL');
  // The drill keeps real time, so the test begins in the past.
  system.clock.offsetMs = -minutes * MINUTE_MS;
  const payment = await openPayPal(system);
  const lost = { call: 'authorize', kind: 'drop_request', count: 'always' } as const;
  system.paypal.faults.add({ ...lost, ...payment.own });
  payment.approve();
  await payment.comeBack();
  if (isExpired) system.paypal.orders.expire({ id: payment.order });
  await passMinutes(system, 6, 0, minutes - 6);
  expect((await payment.stored()).status).toBe('failed');
  expect(await queued()).toHaveLength(1);

  await Rows.using(system.database.url, (rows) => new LongWaits(rows).cutWatches());
  await system.reconcile();

  expect(await queued()).toEqual([]);
});
