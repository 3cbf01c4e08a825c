import { expect, test } from 'vitest';
import { type Answer, audit, type Damage, type Facts, type Shown } from '#drill';

const usd = { currency: 'usd' };
const answer = (status: number, shown?: Shown, more: Partial<Answer> = {}): Answer => ({
  status,
  shown: shown && { ...shown },
  replayed: false,
  digest: 'bytes',
  known: 0,
  ...more,
});
const intent = (id: string, status: string, order: string, payment: string) => ({
  id,
  status,
  amount: 1000,
  amount_received: status === 'succeeded' ? 1000 : 0,
  metadata: { order, payonce_payment: payment },
  ...usd,
});

/** Order A is paid and partly refunded, and order B is declined. */
function soundFacts() {
  const paid = {
    id: 'pay_a',
    status: 'succeeded',
    amount: 1000,
    amount_captured: 1000,
    provider_id: 'pi_a',
  };
  const declined = {
    id: 'pay_b',
    status: 'failed',
    amount: 1000,
    amount_captured: 0,
    provider_id: 'pi_b',
  };
  const refund = { id: 'ref_a', status: 'succeeded', amount: 200, provider_id: 're_a' };
  const totals = (amount: number) => ({
    amount_refunded: amount,
    amount_reserved: amount,
    flag: null,
    ...usd,
  });
  const replay = answer(201, paid, { replayed: true, known: 1 });
  const facts: Facts = {
    exchanges: [
      { kind: 'pay', key: 'a', order: 'A', amount: 1000, answers: [answer(201, paid), replay] },
      {
        kind: 'pay',
        key: 'b',
        order: 'B',
        answers: [answer(402, declined, { code: 'payment_failed' })],
      },
      { kind: 'refund', key: 'r', order: 'A', amount: 200, answers: [answer(201, refund)] },
    ],
    dashboardRefunds: [],
    refundErrors: [],
    stored: {
      payments: [
        { ...paid, ...totals(200) },
        { ...declined, ...totals(0) },
      ],
      refunds: [{ ...refund, payment_id: 'pay_a', origin: 'api', flagged: 0 }],
      postings: [
        {
          source_id: 'pay_a',
          from_book: 'sales',
          to_book: 'provider_clearing',
          amount: 1000,
          ...usd,
        },
        {
          source_id: 'ref_a',
          from_book: 'provider_clearing',
          to_book: 'refunds',
          amount: 200,
          ...usd,
        },
      ],
      events: [
        { type: 'payment.succeeded', data: paid },
        { type: 'payment.failed', data: declined },
        { type: 'refund.succeeded', data: refund },
      ],
      queued: [],
    },
    stripe: {
      intents: [
        intent('pi_a', 'succeeded', 'A', 'pay_a'),
        intent('pi_b', 'canceled', 'B', 'pay_b'),
      ],
      charges: [{ id: 'ch_a', intent: 'pi_a' }],
      refunds: [
        {
          id: 're_a',
          intent: 'pi_a',
          status: 'succeeded',
          amount: 200,
          metadata: { payonce_refund: 'ref_a' },
          ...usd,
        },
      ],
      transactions: [
        { source: 'ch_a', amount: 1000, ...usd },
        { source: 're_a', amount: -200, ...usd },
      ],
    },
  };
  return facts;
}

function addStuckRefund({ stored }: Facts) {
  const refund = { id: 'ref_stuck', status: 'pending', provider_id: null, flagged: 1 };
  stored.refunds.push({ ...stored.refunds[0]!, ...refund });
  stored.payments[0]!.amount_reserved += 200;
  stored.queued.push(refund.id);
}

const PLANTED: Record<Damage, Record<string, (facts: Facts) => unknown>> = {
  double_charges: {
    'a second charge for the order': ({ stripe }) => {
      stripe.intents.push(intent('pi_c', 'succeeded', 'A', 'pay_c'));
      stripe.charges.push({ id: 'ch_c', intent: 'pi_c' });
    },
    'a hold beside the charge': ({ stripe }) =>
      stripe.intents.push(intent('pi_c', 'requires_capture', 'A', 'pay_c')),
    'one key with two ids': ({ exchanges }) => (exchanges[0]!.answers[1]!.shown!.id = 'pay_b'),
  },
  double_refunds: {
    'one refund made twice': ({ stripe }) =>
      stripe.refunds.push({ ...stripe.refunds[0]!, id: 're_b' }),
    'more refunds than keys': ({ stripe }) =>
      stripe.refunds.push({
        ...stripe.refunds[0]!,
        id: 're_b',
        metadata: { payonce_refund: 'ref_b' },
      }),
  },
  false_failures: {
    'a failed payment that was charged': ({ stripe }) => (stripe.intents[1]!.status = 'succeeded'),
    'a failed payment that can still be charged': ({ stripe }) =>
      (stripe.intents[1]!.status = 'requires_payment_method'),
    'a 402 for a refund that was made': ({ exchanges }) =>
      Object.assign(exchanges[2]!.answers[0]!, { status: 402, code: 'refund_failed' }),
    'a 402 for a capture that was made': ({ exchanges, stored }) =>
      exchanges.push({
        kind: 'capture',
        key: 'c',
        order: 'A',
        answers: [answer(402, stored.payments[0]!)],
      }),
    'an event that calls a paid payment failed': ({ stored }) =>
      (stored.events[0]!.type = 'payment.failed'),
    'a refusal of a key that was accepted': ({ exchanges }) =>
      exchanges[2]!.answers.push(answer(409, undefined, { known: 1 })),
  },
  lost_payments: {
    'a payment that is no longer stored': ({ stored }) => stored.payments.pop(),
    'a charge with no payment': ({ stripe }) =>
      stripe.intents.push(intent('pi_c', 'succeeded', 'C', 'pay_c')),
    'a success that Stripe does not have': ({ stripe }) => (stripe.intents[0]!.status = 'canceled'),
    'a Dashboard refund that was missed': ({ stripe, dashboardRefunds }) => {
      stripe.refunds.push({ ...stripe.refunds[0]!, id: 're_b', metadata: {} });
      dashboardRefunds.push('re_b');
    },
  },
  unresolved: {
    'a pending payment': ({ stored }) => (stored.payments[1]!.status = 'pending'),
    'work left in the queue': ({ stored }) => stored.queued.push('pay_a'),
    'a refund handed to finance with no 500 to excuse it': addStuckRefund,
  },
  ledger_mismatches: {
    'a missing posting': ({ stored }) => stored.postings.pop(),
    'a repeated posting': ({ stored }) => stored.postings.push(stored.postings[0]!),
    'a posting that is a cent out': ({ stored }) => stored.postings[0]!.amount++,
    'a wrong refunded total': ({ stored }) => stored.payments[0]!.amount_refunded++,
    'a refund whose failure was missed': ({ stripe }) => (stripe.refunds[0]!.status = 'failed'),
    'a missing event': ({ stored }) => stored.events.shift(),
    'a repeated event': ({ stored }) => stored.events.push(stored.events[0]!),
    'a replay with other bytes': ({ exchanges }) => (exchanges[0]!.answers[1]!.digest = 'other'),
    'a 202 after the answer': ({ exchanges }) => (exchanges[0]!.answers[1]!.status = 202),
    'the old answer to another amount': ({ exchanges }) =>
      exchanges.push({ ...exchanges[0]!, amount: 1001 }),
  },
};

test('sound facts have no damage', () => {
  expect(audit(soundFacts())).toMatchObject({ findings: [], handedToFinance: 0 });
});

test('a slow 202, asked for before the answer was heard, is no damage', () => {
  const facts = soundFacts();
  const pending = { ...facts.stored.payments[0]!, status: 'pending' };
  facts.exchanges[0]!.answers.push(answer(202, pending, { digest: 'earlier' }));
  expect(audit(facts).findings).toEqual([]);
});

test('a flagged refund that Stripe answered with a 500 is counted apart', () => {
  const facts = soundFacts();
  addStuckRefund(facts);
  facts.refundErrors.push('pi_a');
  expect(audit(facts)).toMatchObject({ findings: [], handedToFinance: 1 });
});

for (const [damage, cases] of Object.entries(PLANTED)) {
  test.each(Object.entries(cases))(`${damage} counts %s`, (_name, plant) => {
    const facts = soundFacts();
    plant(facts);
    expect(audit(facts).counts[damage as Damage]).toBeGreaterThan(0);
  });
}
