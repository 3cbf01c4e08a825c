import { expect, test } from 'vitest';
import { RunQueries, RunsService } from '#books';
import { DAY_MS } from '#core';
import { type Books, DAY, startBooks } from './books.js';

const EU = { STRIPE_EU_SECRET_KEY: 'sk_test_acct_eu_1', STRIPE_EU_WEBHOOK_SECRET: 'whsec_eu' };

/** A payment, a refund and a dispute, whose ids are the same on every account. */
async function trade({ system }: Books, account: string, amount: number) {
  const stripe = system.stripe.account(account);
  stripe.useSequentialIds();
  const api = await system.apiFor({ role: 'merchant', tenant: account, account });
  const { id, provider_id: intent } = (await api.pay({ amount })).body;
  await api.pay({ amount: 3 * amount });
  stripe.refunds.create({ intent, amount: amount / 10 });
  stripe.disputes.open({ intent, amount: amount / 2 });
  const disputes = async () => (await api.get(`/payments/${id}/disputes`)).body.data;
  return { account, amount, stripe, api, id, disputes };
}

async function run({ system }: Books, account: string) {
  const days = { account, startedBy: 'test', from: DAY, to: '2026-03-13' };
  const { id, ended } = await system.get(RunsService).ofDays(days);
  await ended;
  return system.get(RunQueries).get(id);
}

test('two accounts whose objects have the same ids each keep their own', async () => {
  const books = await startBooks(EU);
  const shops = [await trade(books, 'default', 10_000), await trade(books, 'eu', 20_000)] as const;
  const [us, eu] = shops;
  await books.hearFromStripe();
  eu.stripe.disputes.win({ id: 'du_1' });
  await books.hearFromStripe();

  expect(await us.disputes()).toMatchObject([
    { id: 'du_1', amount: 5_000, status: 'needs_response' },
  ]);
  expect(await eu.disputes()).toMatchObject([{ id: 'du_1', amount: 10_000, status: 'won' }]);

  books.system.advance(3 * DAY_MS);
  const payouts = shops.map(({ stripe }) => stripe.payouts.automatic({}));
  expect(payouts.map(({ id }) => id)).toEqual(['po_1', 'po_1']);
  books.system.advance(DAY_MS);
  for (const { account } of shops) {
    expect(await run(books, account)).toMatchObject({ status: 'clean', unmatched: 0 });
  }

  for (const [place, { account, amount, api, id }] of shops.entries()) {
    const payout = { id: 'po_1', amount: payouts[place]!.amount };
    const trace = await books.get(`payments/${id}`);
    expect((await api.payment(id)).amount_refunded).toBe(amount / 10);
    expect(trace.postings.map((one: any) => `${one.kind} ${one.amount}`).sort()).toEqual([
      `charge ${amount}`,
      `dispute ${amount / 2}`,
      ...(account === 'eu' ? [`dispute_reversal ${amount / 2}`] : []),
      `refund ${amount / 10}`,
    ]);
    expect(trace.payouts).toMatchObject([payout]);
    expect((await books.get(`payouts?account=${account}`)).data).toMatchObject([
      { ...payout, tie_out: 'tied' },
    ]);
    expect(await books.get(`payouts/po_1?account=${account}`)).toMatchObject({
      ...payout,
      account,
    });
    expect((await books.get(`payouts/po_1/rows?account=${account}`)).data).toContainEqual(
      expect.objectContaining({ payment_id: id }),
    );
    expect(await books.get(`exports?type=rows&payout_id=po_1&account=${account}`)).toContain(id);
    expect((await books.get(`clearing?account=${account}`)).balances).toEqual([]);
    expect(await books.exceptions(`account=${account}`)).toEqual([]);
  }
  expect(await books.get('payouts/po_1')).toMatchObject({ account: 'default' });

  const found = async (text: string) =>
    (await books.get(`search?q=${text}`)).data.map(({ id }: any) => id).sort();
  const eventId = (type: string) => eu.stripe.events.list({}).find((one) => one.type === type)!.id;
  expect(await found(eventId('charge.dispute.created'))).toEqual([us.id, eu.id]);
  expect(await found(eventId('charge.dispute.closed'))).toEqual([eu.id]);
  // Version 0.1.0 stored an event under its bare id.
  await books.system.sql("UPDATE provider_events SET id = 'evt_old' WHERE account = 'eu' LIMIT 1");
  expect(await found('evt_old')).toEqual([eu.id]);
});
