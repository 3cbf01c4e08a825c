// With no webhook, and no events at PayPal: all is found by the sweep.
import { beforeEach, expect, it } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '#core';
import { useSystem } from '../support/system.js';
import { sale } from './sale.js';

const system = useSystem({ paypal: true, role: 'api', dailyReports: false });

const sweepDisputes = () => system.reconcile(11 * MINUTE_MS);
const sweepRows = () => system.reconcile(4 * HOUR_MS);

beforeEach(() => {
  system.paypal.faults.clear();
  system.paypal.settings.configure({
    listsEventsWithoutWebhook: false,
    listsDisputesWithoutStartTime: false,
    reversalsShowAsRefunds: false,
    completedOrderReadableMs: null,
  });
});

async function disputed(params: object = {}) {
  const paid = await sale(system);
  const { id } = system.paypal.disputes.open({ capture: paid.capture, ...params });
  const state = async () => {
    const { dispute_status, amount_refundable } = await paid.payment();
    return [dispute_status, amount_refundable];
  };
  return { ...paid, dispute: id, state };
}

it('records a claim within minutes, its hold once that is listed, and the release of a win', async () => {
  const { dispute: id, ...paid } = await disputed({ reason: 'UNAUTHORISED' });
  const shown = system.paypal.disputes.show({ id }) as { seller_response_due_date: string };

  await sweepDisputes();
  const [dispute] = await paid.disputes();
  expect(dispute).toMatchObject({
    id,
    status: 'needs_response',
    reason: 'fraudulent',
    amount: 5000,
  });
  expect(new Date(dispute.due_by)).toEqual(new Date(shown.seller_response_due_date));
  expect((await paid.refund(100)).body.code).toBe('payment_disputed');
  expect(await paid.postings()).toEqual([]);

  system.paypal.disputes.review({ id });
  await sweepDisputes();
  expect(await paid.state()).toEqual(['under_review', 0]);
  await sweepRows();
  expect(await paid.postings()).toEqual(['dispute 5000']);

  system.paypal.disputes.win({ id });
  await sweepRows();
  expect(await paid.state()).toEqual(['won', 5000]);
  expect(await paid.postings()).toEqual(['dispute 5000', 'dispute_reversal 5000']);
});

it.each([
  ['list_disputes', 'disputes'],
  ['retrieve_dispute', 'disputes'],
  ['list_transactions', 'transactions'],
] as const)('outlasts a stray fault in %s, rather than start again', async (call, feed) => {
  await sweepRows();
  await disputed();
  const fault = system.paypal.faults.add({ call, kind: 'proxy_502', count: 2 });

  await (feed === 'disputes' ? sweepDisputes() : sweepRows());

  expect(fault.hits).toBe(2);
  const job = await system.sql('SELECT last_error FROM jobs WHERE id = ?', [
    `sweep:paypal:${feed}`,
  ]);
  expect(job).toEqual([{ last_error: null }]);
});

it.each([false, true])(
  'posts a partial loss once, and then frees the rest (shown as a refund: %s)',
  async (reversalsShowAsRefunds) => {
    system.paypal.settings.configure({ reversalsShowAsRefunds, listsEventsWithoutWebhook: true });
    const { dispute: id, ...paid } = await disputed();
    system.paypal.disputes.lose({ id, amount: 2000 });

    await system.reconcile(13 * MINUTE_MS);
    expect(await paid.state()).toEqual(['lost', 0]);
    await sweepRows();

    expect(await paid.state()).toEqual(['lost', 3000]);
    expect((await paid.refund()).body).toMatchObject({ status: 'succeeded', amount: 3000 });
    expect(await paid.postings()).toEqual([
      'dispute 2000',
      'dispute 5000',
      'dispute_reversal 5000',
      'refund 3000',
    ]);
  },
);

it.each([
  ['here', 'INQUIRY', 'warning_closed'],
  ['at PayPal', 'CHARGEBACK', 'lost'],
])('posts once a dispute that ends in a refund made %s', async (where, stage, status) => {
  const paid = await disputed({ stage });
  await sweepDisputes();

  if (where === 'here') expect((await paid.refund()).status).toBe(201);
  else system.paypal.refunds.create({ capture: paid.capture });
  await sweepRows();

  expect(await paid.state()).toEqual([status, 0]);
  expect(await paid.postings()).toEqual(['dispute 5000', 'dispute_reversal 5000', 'refund 5000']);
});

it("gives each of a capture's disputes its own rows", async () => {
  const { dispute: first, ...paid } = await disputed({ amount: 1000 });
  system.paypal.disputes.lose({ id: first });
  system.advance(MINUTE_MS);
  const second = system.paypal.disputes.open({ capture: paid.capture, amount: 300 }).id;

  await sweepRows();

  const sql = 'SELECT id, net_withdrawn net FROM disputes WHERE payment_id = ? ORDER BY created_at';
  expect(await system.sql(sql, [paid.id])).toEqual([
    { id: first, net: 1000 },
    { id: second, net: 300 },
  ]);
});

it.each([
  ['a refund made at PayPal', 'create', {}],
  ['a refund whose order is gone', 'create', { completedOrderReadableMs: 0 }],
  ['a reversal with no dispute', 'reverse', { reversalsShowAsRefunds: true }],
  ['a reversal that only Transaction Search shows', 'reverse', {}],
] as const)('finds %s', async (_, action, settings) => {
  const paid = await sale(system);
  system.paypal.settings.configure(settings);
  system.paypal.refunds[action]({ capture: paid.capture, amount: 900 });

  await sweepRows();

  expect(await paid.refunds()).toMatchObject([{ origin: 'provider', status: 'succeeded' }]);
  expect(await paid.postings()).toEqual(['refund 900']);
});

it('finds refunds without the right to read disputes, and the disputes once it has that', async () => {
  const [refunded, claimed] = [await sale(system), await disputed()];
  system.paypal.refunds.create({ capture: refunded.capture, amount: 900 });
  system.paypal.faults.add({ call: 'list_disputes', kind: 'forbidden', count: 'always' });

  await sweepRows();
  expect(await refunded.postings()).toEqual(['refund 900']);
  system.paypal.faults.clear();
  await sweepRows();

  expect(await claimed.postings()).toEqual(['dispute 5000']);
});

it('lists the disputes of an idle account sixteen times an hour, and reads none', async () => {
  await disputed();
  await sweepRows();
  await sweepRows();
  system.paypal.calls.clear();

  for (let pass = 0; pass < 3; pass++) await system.reconcile(10 * MINUTE_MS);

  expect(system.paypal.calls.count({ call: 'list_disputes' })).toBe(8);
  expect(system.paypal.calls.count({ call: 'retrieve_dispute' })).toBe(0);
});

it('gives back a chargeback that was shown as a refund, and is won on appeal a month later', async () => {
  system.paypal.settings.configure({ reversalsShowAsRefunds: true });
  const { dispute: id, ...paid } = await disputed({ channel: 'EXTERNAL', funds: 'debited' });
  system.paypal.disputes.lose({ id });
  await system.reconcile(32 * DAY_MS);

  system.paypal.disputes.win({ id });
  // Has the capture's refunds listed again.
  system.paypal.refunds.create({ capture: paid.capture, amount: 100 });
  await sweepRows();

  expect((await paid.payment()).dispute_status).toBe('won');
  expect(await paid.postings()).toEqual(['dispute 5000', 'dispute_reversal 5000', 'refund 100']);
});
