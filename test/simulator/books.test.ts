import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { errorOf, setUp } from './harness.js';

const NOON = Date.parse('2026-03-10T12:00:00Z');

const atNoon = () => setUp({ now: () => NOON });
const sumOfNet = (rows: { net: number }[]) => rows.reduce((sum, row) => sum + row.net, 0);

describe('balance transactions', () => {
  it("convert at each day's rate, and keep the fee on a refund", async () => {
    const { simulator, stripe, pay } = await atNoon();
    simulator.books.configure({
      settlementCurrency: 'gbp',
      otherSettlementCurrencies: ['eur'],
      feeBasisPoints: 250,
    });
    simulator.books.configure({ exchangeRates: { usd: 0.8 }, fixedFee: undefined });
    const { id, latest_charge } = await pay('pm_card_visa', { amount: 5000 });
    simulator.books.configure({ exchangeRates: { usd: 0.82 } });
    const refund = await stripe.refunds.create({ payment_intent: id });
    await pay('pm_card_visa', { amount: 1000, currency: 'eur' });

    const { data } = await stripe.balanceTransactions.list({ expand: ['data.source'] });
    expect(data).toMatchObject([
      { amount: 1000, currency: 'eur', exchange_rate: null },
      { amount: -4100, fee: 0, exchange_rate: 0.82, source: { id: refund.id, amount: 5000 } },
      {
        amount: 4000,
        fee: 130,
        net: 3870,
        currency: 'gbp',
        status: 'pending',
        source: { payment_intent: id },
      },
    ]);
    expect(
      (await stripe.balanceTransactions.list({ source: latest_charge as string })).data,
    ).toHaveLength(1);
    expect(await stripe.balance.retrieve()).toMatchObject({
      available: [
        { amount: -4100, currency: 'gbp' },
        { amount: 0, currency: 'eur' },
      ],
      pending: [{ amount: 3870 }, { amount: 945 }],
    });
  });

  it('can be missing for a while, and then bear the time of the charge', async () => {
    const { simulator, stripe } = await atNoon();
    simulator.books.configure({ balanceTransactionDelayMs: 3_600_000 });
    const { id, created } = simulator.charges.create({ amount: 1000 });
    const read = async () =>
      (await stripe.charges.retrieve(id, { expand: ['balance_transaction'] })).balance_transaction;
    expect(await read()).toBeNull();
    simulator.clock.advance({ hours: 1 });
    expect(await read()).toMatchObject({ created, fee: 59 });
  });

  it('follow a dispute, and ignore an inquiry until it escalates', async () => {
    const { simulator, pay } = await atNoon();
    const nets = (source: string) => simulator.books.transactions({ source }).map(({ net }) => net);
    const { id } = simulator.disputes.open({ intent: (await pay()).id, amount: 4000 });
    expect(simulator.disputes.win({ id }).status).toBe('won');
    expect(nets(id)).toEqual([-5500, 4000]);
    expect(() => simulator.disputes.lose({ id })).toThrow(/status of won/);

    const inquiry = simulator.disputes.open({ intent: (await pay()).id, inquiry: true });
    expect(nets(inquiry.id)).toEqual([]);
    simulator.disputes.escalate({ id: inquiry.id });
    expect(simulator.disputes.lose({ id: inquiry.id }).status).toBe('lost');
    expect(nets(inquiry.id)).toEqual([-11_500]);
  });

  it('can be changed and removed to plant a difference', async () => {
    const { simulator, stripe } = await atNoon();
    const [a, b, c] = [1, 2, 3].map(
      () => simulator.charges.create({ amount: 1000 }).balance_transaction as string,
    );
    simulator.books.tamper({ id: a!, changes: { amount: 900, created: NOON / 1000 + 1 } });
    simulator.books.erase({ id: b! });
    expect((await stripe.balanceTransactions.list()).data).toMatchObject([
      { id: a, net: 841 },
      { id: c },
    ]);
  });
});

describe('payouts', () => {
  it('list contents that sum to the deposit, once reconciled', async () => {
    const { simulator, stripe } = await atNoon();
    for (let i = 0; i < 250; i++) simulator.charges.create({ amount: 1000 + i });
    simulator.books.reserve({ amount: 700 });
    simulator.books.adjust({ amount: -13, reportingCategory: 'never_seen' });
    expect(() => simulator.payouts.automatic()).toThrow(/after 2 days/);
    simulator.clock.advance({ days: 2 });
    simulator.charges.create({ amount: 5000 });

    const { id, amount } = simulator.payouts.automatic({ reconciled: false });
    const contents = () =>
      stripe.balanceTransactions
        .list({ payout: id, limit: 100 })
        .autoPagingToArray({ limit: 1000 });
    expect(await contents()).toEqual([]);
    simulator.payouts.completeReconciliation({ id });
    const [own, ...rows] = await contents();
    expect([own!.net, rows.length, sumOfNet(rows)]).toEqual([-amount, 252, amount]);
    expect(simulator.books.balance().available).toEqual([{ amount: 0, currency: 'usd' }]);
  });

  it('go out daily, and pay again what a failed one returned', async () => {
    const { simulator, stripe } = await atNoon();
    simulator.books.configure({ dailyPayouts: true });
    simulator.charges.create({ amount: 1000 });
    simulator.clock.advance({ days: 5 });
    const [first] = (await stripe.payouts.list({ status: 'paid' })).data;
    expect(first).toMatchObject({ amount: 941, created: Date.parse('2026-03-12') / 1000 });
    simulator.payouts.fail({ id: first!.id });
    simulator.clock.advance({ days: 1 });
    expect(simulator.payouts.list()).toMatchObject([
      { status: 'failed' },
      { status: 'in_transit', amount: 941 },
    ]);
  });

  it('cannot be itemised when manual', async () => {
    const { simulator, stripe } = await atNoon();
    simulator.books.adjust({ amount: 1000, type: 'topup', reportingCategory: 'topup' });
    expect(() => simulator.payouts.manual({ amount: 1001 })).toThrow(/10.00 USD/);
    const payout = simulator.payouts.manual({ amount: 400 }).id;
    expect((await stripe.payouts.retrieve(payout)).reconciliation_status).toBe('not_applicable');
    expect((await errorOf(stripe.balanceTransactions.list({ payout }))).statusCode).toBe(400);
  });
});

describe('downloads', () => {
  async function withActivity() {
    const { simulator } = await atNoon();
    simulator.books.configure({ availableAfterDays: 0, exchangeRates: { jpy: 0.5 } });
    const charge = simulator.charges.create({
      amount: 4000,
      currency: 'jpy',
      description: '=1+1, "a"',
      metadata: { order: '7' },
    });
    simulator.charges.create({ amount: 820, paymentMethod: 'pm_card_chargeDeclined' });
    simulator.refunds.create({ intent: charge.payment_intent as string, amount: 154 });
    const payout = simulator.payouts.automatic();
    const rows = (input: Parameters<typeof simulator.books.download>[0]) =>
      parse(simulator.books.download(input), { columns: true });
    return { charge, payout, rows };
  }

  it('itemize activity, with no charge id unless asked', async () => {
    const { charge, rows } = await withActivity();
    expect(rows({ layout: 'balance_change' })).toEqual([
      {
        balance_transaction_id: charge.balance_transaction,
        created_utc: '2026-03-10 12:00:00',
        available_on_utc: '2026-03-10 12:00:00',
        currency: 'usd',
        gross: '20.00',
        fee: '0.88',
        net: '19.12',
        reporting_category: 'charge',
        description: `'=1+1, "a"`,
      },
      expect.objectContaining({ gross: '-0.77', reporting_category: 'refund' }),
    ]);
    const columns = ['created', 'charge_id', 'customer_facing_amount', 'payment_metadata[order]'];
    expect(
      Object.values(rows({ layout: 'balance_change', timezone: 'Asia/Tokyo', columns })[1]!),
    ).toEqual(['2026-03-10 21:00:00', charge.id, '-154', '7']);
    expect(rows({ layout: 'balance_change', until: NOON })).toEqual([]);
    expect(() => rows({ layout: 'balance_change', columns: ['nope'] })).toThrow(/no column nope/);
  });

  it('cover payouts, the balance history and payments', async () => {
    const { charge, payout, rows } = await withActivity();
    expect(rows({ layout: 'payout_reconciliation', payout: payout.id })).toMatchObject([
      { automatic_payout_id: payout.id, net: '19.12' },
      { automatic_payout_effective_at_utc: '2026-03-11 00:00:00', net: '-0.77' },
    ]);
    expect(rows({ layout: 'balance_history', decimalSeparator: ',' })).toMatchObject([
      { Type: 'payout', Amount: '-18,35', 'Created (UTC)': '2026-03-10 12:00' },
      { Type: 'refund', Transfer: payout.id },
      { Type: 'charge', Source: charge.id },
    ]);
    expect(rows({ layout: 'payments', extraColumns: ['PaymentIntent ID'] })).toMatchObject([
      { Amount: '8.20', Status: 'Failed', Fee: '' },
      {
        Amount: '4000',
        'Amount Refunded': '154',
        'Converted Amount': '20.00',
        'PaymentIntent ID': charge.payment_intent,
      },
    ]);
  });
});
