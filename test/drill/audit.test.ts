import { describe, expect, test } from 'vitest';
import { type Answer, audit, type Damage, type Facts, type Shown } from '#sandbox/drill';

const [BEFORE, IN_SPAN, AFTER] = [1_000, 2_500, 4_000];
const at = (ms: number) => ({ askedAtMs: ms, heardAtMs: ms });
const usd = { currency: 'usd' };
const answer = (status: number, shown?: Shown, more: Partial<Answer> = {}): Answer => ({
  status,
  shown: shown && { ...shown },
  replayed: false,
  digest: 'bytes',
  known: 0,
  askedAtMs: BEFORE,
  heardAtMs: BEFORE,
  ...more,
});
const intent = (id: string, status: string, order: string, payment: string) => ({
  id,
  status,
  amount: 1000,
  amount_received: status === 'succeeded' ? 1000 : 0,
  order,
  ourId: payment,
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
    account: 'default',
    amount_refunded: amount,
    amount_reserved: amount,
    flag: null,
    closing: null,
    reference: null,
    created_at: new Date(BEFORE),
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
    outsideRefunds: [],
    refundErrors: [],
    replacedRefunds: [],
    restores: [],
    past: [],
    stored: {
      payments: [
        { ...paid, ...totals(200) },
        { ...declined, ...totals(0) },
      ],
      refunds: [
        {
          ...refund,
          account: 'default',
          payment_id: 'pay_a',
          origin: 'api',
          flagged: 0,
          created_at: new Date(BEFORE),
        },
      ],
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
        { id: 'evt_payment_succeeded', type: 'payment.succeeded', data: paid },
        { id: 'evt_payment_failed', type: 'payment.failed', data: declined },
        { id: 'evt_refund_succeeded', type: 'refund.succeeded', data: refund },
      ],
      setups: [],
      disputes: [],
      disputeActions: [],
      emails: [],
      queued: new Map(),
      restoreNotices: [],
      restoreWaits: [],
    },
    theirs: {
      payments: [
        intent('pi_a', 'succeeded', 'A', 'pay_a'),
        intent('pi_b', 'canceled', 'B', 'pay_b'),
      ],
      charges: [{ id: 'ch_a', payment: 'pi_a' }],
      holds: [],
      refunds: [
        {
          id: 're_a',
          payment: 'pi_a',
          status: 'succeeded',
          amount: 200,
          ourId: 'ref_a',
          ...usd,
        },
      ],
      setups: [],
      customers: [],
      disputes: [],
      transactions: [
        { source: 'pi_a', book: 'sales', amount: 1000, ...usd },
        { source: 're_a', book: 'refunds', amount: -200, ...usd },
      ],
    },
  };
  return facts;
}

function addStuckRefund({ stored }: Facts) {
  const refund = { id: 'ref_stuck', status: 'pending', provider_id: null, flagged: 1 };
  stored.refunds.push({ ...stored.refunds[0]!, ...refund });
  stored.payments[0]!.amount_reserved += 200;
  stored.queued.set(refund.id, '');
}

type Plant = (facts: Facts) => unknown;

const PLANTED: Partial<Record<Damage, Record<string, Plant>>> = {
  double_charges: {
    'a second charge for the order': ({ theirs }) => {
      theirs.payments.push(intent('pi_c', 'succeeded', 'A', 'pay_c'));
      theirs.charges.push({ id: 'ch_c', payment: 'pi_c' });
    },
    'a hold beside the charge': ({ theirs }) =>
      theirs.holds.push({ id: 'auth_a', payment: 'pi_a' }),
    'one key with two ids': ({ exchanges }) => (exchanges[0]!.answers[1]!.shown!.id = 'pay_b'),
  },
  double_refunds: {
    'one refund made twice': ({ theirs }) =>
      theirs.refunds.push({ ...theirs.refunds[0]!, id: 're_b' }),
    'a refund that the Dashboard had replaced': ({ replacedRefunds }) =>
      replacedRefunds.push('ref_a'),
    'more refunds than keys': ({ theirs }) =>
      theirs.refunds.push({
        ...theirs.refunds[0]!,
        id: 're_b',
        ourId: 'ref_b',
      }),
  },
  false_failures: {
    'a failed payment that was charged': ({ theirs }) => (theirs.payments[1]!.status = 'succeeded'),
    'a failed payment that can still be charged': ({ theirs }) =>
      (theirs.payments[1]!.status = 'requires_payment_method'),
    'a 402 for a refund that was made': ({ exchanges }) =>
      Object.assign(exchanges[2]!.answers[0]!, { status: 402, code: 'refund_failed' }),
    'a cancelled refund that was made': ({ exchanges, stored }) =>
      exchanges.push({
        kind: 'cancel_refund',
        key: 'c',
        order: 'A',
        answers: [answer(200, { ...stored.refunds[0]!, status: 'failed', provider_id: null })],
      }),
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
    'a charge with no payment': ({ theirs }) =>
      theirs.payments.push(intent('pi_c', 'succeeded', 'C', 'pay_c')),
    'a success that Stripe does not have': ({ theirs }) =>
      (theirs.payments[0]!.status = 'canceled'),
    'a Dashboard refund that was missed': ({ theirs, outsideRefunds }) => {
      theirs.refunds.push({ ...theirs.refunds[0]!, id: 're_b', ourId: undefined });
      outsideRefunds.push('re_b');
    },
  },
  unresolved: {
    'a pending payment': ({ stored }) => (stored.payments[1]!.status = 'pending'),
    'work left in the queue': ({ stored }) => stored.queued.set('pay_a', ''),
    'a refund handed to finance with no 500 to excuse it': addStuckRefund,
  },
  ledger_mismatches: {
    'a missing posting': ({ stored }) => stored.postings.pop(),
    'a repeated posting': ({ stored }) => stored.postings.push(stored.postings[0]!),
    'a posting that is a cent out': ({ stored }) => stored.postings[0]!.amount++,
    'a wrong refunded total': ({ stored }) => stored.payments[0]!.amount_refunded++,
    'a refund whose failure was missed': ({ theirs }) => (theirs.refunds[0]!.status = 'failed'),
    'a missing event': ({ stored }) => stored.events.shift(),
    'a repeated event': ({ stored }) => stored.events.push(stored.events[0]!),
    'a replay with other bytes': ({ exchanges }) => (exchanges[0]!.answers[1]!.digest = 'other'),
    'a 202 after the answer': ({ exchanges }) => (exchanges[0]!.answers[1]!.status = 202),
    'the old answer to another amount': ({ exchanges }) =>
      exchanges.push({ ...exchanges[0]!, amount: 1001 }),
  },
};

test('sound facts have no damage', () => {
  expect(audit(soundFacts())).toMatchObject({ findings: [], handedToFinance: [] });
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
  expect(audit(facts)).toMatchObject({ findings: [], handedToFinance: [{ status: 'pending' }] });
});

for (const [damage, cases] of Object.entries(PLANTED)) {
  test.each(Object.entries(cases))(`${damage} counts %s`, (_name, plant) => {
    const facts = soundFacts();
    plant(facts);
    expect(audit(facts).counts[damage as Damage]).toBeGreaterThan(0);
  });
}

/** Adds a setup, submitted evidence, an imported payment and the erasure of order A. */
function fullFacts() {
  const facts = soundFacts();
  const { exchanges, stored, theirs } = facts;
  const method = { status: 'succeeded', customer: 'cus_s', payment_method: 'pm_s' };
  const setup = { id: 'setup_s', provider_id: 'seti_s', amount: 0, ...method };
  const metadata = { payonce_setup: 'setup_s', key: 's' };
  stored.setups.push({ ...setup });
  theirs.setups.push({ id: 'seti_s', metadata, ...method });
  theirs.customers.push({ id: 'cus_s', metadata });

  const dispute = { id: 'du_a', status: 'under_review', amount: 1000, provider_id: null };
  const taken = { from_book: 'provider_clearing', to_book: 'disputes', amount: 1000, ...usd };
  stored.disputes.push({ ...dispute, submission_count: 1 });
  stored.disputeActions.push({ id: 'dac_a', status: 'succeeded', marker: 'mark' });
  stored.postings.push({ source_id: 'txn_a', ...taken });
  theirs.transactions.push({ source: 'txn_a', book: 'disputes', amount: -1000, ...usd });
  theirs.disputes.push({
    ...dispute,
    submissions: 1,
    evidence: { draft: null, submit: 'e' },
    markers: ['mark'],
  });
  stored.events.push(
    { id: 'evt_setup_succeeded', type: 'setup.succeeded', data: setup },
    { id: 'evt_dispute_updated', type: 'dispute.updated', data: dispute },
  );

  const totals = { amount_refunded: 0, amount_reserved: 0 };
  facts.past.push({ order: 'O', providerId: 'ch_o', amount: 1000, isHold: false, history: [] });
  stored.payments.push({
    ...stored.payments[0]!,
    id: 'pay_o',
    provider_id: 'ch_o',
    reference: 'O',
    ...totals,
  });
  stored.postings.push({ ...stored.postings[0]!, source_id: 'pay_o' });
  theirs.payments.push(intent('ch_o', 'succeeded', 'O', ''));
  theirs.charges.push({ id: 'ch_o', payment: 'ch_o' });
  theirs.transactions.push({ source: 'ch_o', book: 'sales', amount: 1000, ...usd });

  exchanges.push(
    { kind: 'setup', key: 's', order: 'S', answers: [answer(201, setup)] },
    { kind: 'submit', key: 'e', order: 'A', target: 'du_a', answers: [answer(200, dispute)] },
    { kind: 'erase', key: 'x', order: 'A', beganAtMs: AFTER, answers: [answer(200)] },
  );
  Object.assign(exchanges[0]!.answers[1]!, { digest: 'erased', ...at(AFTER) });
  return facts;
}

const first = ({ exchanges }: Facts, kind: string) =>
  exchanges.find((one) => one.kind === kind)!.answers[0]!;
const announce = ({ stored }: Facts, data: Shown) =>
  stored.events.push({ id: 'evt_any', type: 'any', data });

describe('with a setup, a dispute, an import and an erasure', () => {
  test('sound facts have no damage', () => expect(audit(fullFacts()).findings).toEqual([]));

  // prettier-ignore
  test.each<[Damage, string, Plant]>([
    ['other_duplicates', 'made the customers', ({ theirs }) => theirs.customers.push({ ...theirs.customers[0]!, id: 'cus_t' })],
    ['other_duplicates', 'saved by', ({ theirs }) => theirs.setups.push({ ...theirs.setups[0]!, id: 'seti_t' })],
    ['false_failures', 'stored as failed, but seti_s', ({ stored }) => Object.assign(stored.setups[0]!, { status: 'failed', provider_id: null })],
    ['false_failures', 'shown as canceled, but seti_s', (facts) => (first(facts, 'setup').shown!.status = 'canceled')],
    ['lost_payments', 'Stripe saved nothing', ({ theirs }) => (theirs.setups[0]!.status = 'canceled')],
    ['lost_payments', 'shown to a client', ({ stored }) => [stored.setups.pop(), stored.events.splice(3, 1)]],
    ['ledger_mismatches', 'the customer stored', ({ stored }) => (stored.setups[0]!.customer = 'cus_t')],
    ['ledger_mismatches', 'the method shown', (facts) => (first(facts, 'setup').shown!.payment_method = 'pm_t')],
    ['ledger_mismatches', 'not setup.succeeded', ({ stored }) => stored.events.splice(3, 1)],
    ['unresolved', 'as requires_action', ({ stored }) => (stored.setups[0]!.status = 'requires_action')],

    ['other_duplicates', '2 submissions', ({ theirs }) => theirs.disputes[0]!.submissions++],
    ['false_failures', '402, but Stripe has the submit', (facts) => (first(facts, 'submit').status = 402)],
    ['false_failures', '409, but Stripe has the submit', (facts) => Object.assign(first(facts, 'submit'), { status: 409, code: 'dispute_not_open' })],
    ['false_failures', 'Stripe has its evidence', ({ stored }) => (stored.disputeActions[0]!.status = 'failed')],
    ['false_failures', 'Stripe has the accept', ({ exchanges, theirs }) => {
      theirs.disputes[0]!.status = 'lost';
      exchanges.push({ kind: 'accept', key: 'c', order: 'A', target: 'du_a', answers: [answer(402)] });
    }],
    ['ledger_mismatches', 'no such submit', ({ theirs }) => (theirs.disputes[0]!.evidence.submit = 'other')],
    ['ledger_mismatches', 'status is under_review, not won', ({ theirs }) => (theirs.disputes[0]!.status = 'won')],
    ['ledger_mismatches', 'submission_count is 0', ({ stored }) => stored.disputes[0]!.submission_count--],
    ['ledger_mismatches', 'the status announced', ({ stored }) => stored.events.pop()],
    ['ledger_mismatches', 'not posted', ({ stored }) => stored.postings.splice(2, 1)],
    ['lost_payments', 'no dispute of ours', ({ stored }) => [stored.disputes.pop(), stored.events.pop()]],
    ['unresolved', 'still open', ({ stored }) => (stored.disputeActions[0]!.status = 'pending')],

    ['lost_payments', 'no payment has it', ({ stored }) => stored.payments.pop()],
    ['lost_payments', 'not imported', ({ stored, theirs }) => [stored.payments.pop(), (theirs.payments[2]!.status = 'canceled')]],
    ['other_duplicates', 'imported as', ({ stored }) => stored.payments.push({ ...stored.payments[2]!, id: 'pay_p' })],
    ['ledger_mismatches', 'the reference is null', ({ stored }) => (stored.payments[2]!.reference = null)],
    ['ledger_mismatches', 'its past was announced', (facts) => announce(facts, facts.stored.payments[2]!)],
    ['ledger_mismatches', 'its past was announced', ({ past }) => past[0]!.history.push('re_a')],
    ['ledger_mismatches', 'its past was announced', ({ past }) => past[0]!.history.push('du_a')],
    ['ledger_mismatches', 'not payment.succeeded', ({ past }) => (past[0]!.isHold = true)],
    ['double_charges', 'paid by ch_a, ch_o', ({ theirs }) => (theirs.payments[0]!.order = 'O')],

    ['unresolved', 'still in events', ({ stored }) => stored.emails.push({ order: 'A', table: 'events' })],
    ['ledger_mismatches', 'a replay differs', ({ exchanges }) => (exchanges.at(-1)!.beganAtMs = AFTER + 1)],
    ['double_charges', 'the key a gave', ({ exchanges }) => (exchanges[0]!.answers[1]!.shown!.id = 'pay_b')],
  ])('%s has "%s" (%#)', (damage, detail, plant) => {
    const facts = fullFacts();
    plant(facts);
    expect(audit(facts).findings).toContainEqual(
      expect.objectContaining({ damage, detail: expect.stringContaining(detail) }),
    );
  });

  test.each<[string, number, (facts: Facts, ms: number) => unknown]>([
    [
      'a setup may be lost inside the span only',
      IN_SPAN,
      (facts, ms) => {
        Object.assign(first(facts, 'setup'), at(ms));
        facts.stored.setups.pop();
        facts.stored.events.splice(3, 1);
      },
    ],
    [
      'an imported payment may be missing only until the import has run again',
      AFTER,
      ({ exchanges }, ms) => {
        const answers = [answer(404, undefined, at(ms))];
        exchanges.push({ kind: 'refund', key: 'o', order: 'O', target: 'pay_o', answers });
      },
    ],
  ])('after a restore, %s', (_name, soundAt, plant) => {
    const soundTimes = [BEFORE, IN_SPAN, AFTER, AFTER + 2].filter((ms) => {
      const facts = fullFacts();
      const span = { fromMs: 2_000, untilMs: 3_000, madeAtProviders: [], lostChargesOn: [] };
      facts.restores.push({ ...span, importedAgainAtMs: AFTER + 1 });
      plant(facts, ms);
      return audit(facts).findings.length === 0;
    });
    expect(soundTimes).toEqual([soundAt]);
  });
});

test('a wait with no restore is damage, even if it has ended', () => {
  const facts = soundFacts();
  facts.stored.restoreWaits.push({ id: 'rec_a', isFinished: 1 });
  expect(audit(facts).findings).toMatchObject([{ damage: 'unresolved', subject: 'rec_a' }]);
});

describe('after a restore', () => {
  const unsent = { id: 'pay_x', status: 'pending', amount: 1000, provider_id: null };
  const unapproved: Shown = {
    ...unsent,
    status: 'requires_action',
    provider: 'paypal',
    provider_id: 'ORDER',
  };
  const refused = (ms: number) => answer(409, undefined, { ...at(ms), known: 1 });

  function restoredFacts() {
    const facts = soundFacts();
    facts.restores.push({
      fromMs: 2_000,
      untilMs: 3_000,
      madeAtProviders: [],
      lostChargesOn: ['default'],
    });
    facts.stored.restoreNotices.push({ account: 'default', at: new Date(AFTER) });
    return facts;
  }

  /** The answers to order A's payment, the first heard at `ms` and its replay after the restore. */
  function paidAt({ exchanges }: Facts, ms: number) {
    const { answers } = exchanges[0]!;
    Object.assign(answers[0]!, at(ms));
    Object.assign(answers[1]!, at(AFTER));
    return answers;
  }

  const LOSSES: Record<string, (facts: Facts, ms: number) => unknown> = {
    "an answer's bytes": (facts, ms) => (paidAt(facts, ms)[1]!.digest = 'other'),
    'a payment that never had an intent': (facts, ms) =>
      (paidAt(facts, ms)[0] = answer(202, unsent, at(ms))),
    'a PayPal payment that took no money': (facts, ms) =>
      (paidAt(facts, ms)[0] = answer(201, unapproved, at(ms))),
    'the unpaid PayPal order of a payment that is kept': ({ exchanges, theirs }, ms) => {
      theirs.payments.push(intent('ORDER', 'canceled', 'B', 'pay_b'));
      exchanges[1]!.answers.unshift(answer(201, { ...unapproved, id: 'pay_b' }, at(ms)));
    },
    "a capture's key": ({ exchanges, stored }, ms) => {
      const answers = [answer(200, stored.payments[0], at(ms)), refused(AFTER)];
      exchanges.push({ kind: 'capture', key: 'c', order: 'A', answers });
    },
  };

  test.each(Object.entries(LOSSES))('%s may be lost inside the span only', (_name, plant) => {
    const isDamaged = [BEFORE, IN_SPAN, AFTER].map((ms) => {
      const facts = restoredFacts();
      plant(facts, ms);
      return audit(facts).findings.length > 0;
    });
    expect(isDamaged).toEqual([true, false, true]);
  });

  const NEVER_EXCUSED: [string, Damage, (facts: Facts) => unknown][] = [
    ['finance is not told', 'unresolved', ({ stored }) => stored.restoreNotices.pop()],
    [
      'finance is told for only one of two accounts',
      'unresolved',
      ({ restores }) => restores[0]!.lostChargesOn.push('paypal'),
    ],
    [
      'payments are still held back',
      'unresolved',
      ({ stored }) => stored.restoreWaits.push({ id: 'rec_a', isFinished: 0 }),
    ],
    [
      'a payment is lost that had an intent',
      'lost_payments',
      (facts) =>
        (paidAt(facts, IN_SPAN)[0] = answer(202, { ...unsent, provider_id: 'pi_x' }, at(IN_SPAN))),
    ],
    [
      'a PayPal payment is lost whose hold stands',
      'lost_payments',
      (facts) => {
        paidAt(facts, IN_SPAN)[0] = answer(201, unapproved, at(IN_SPAN));
        facts.theirs.payments.push(intent('ORDER', 'requires_capture', 'X', unapproved.id));
      },
    ],
    [
      'finance is told of only one of two',
      'unresolved',
      ({ restores }) => restores.push({ ...restores[0]!, fromMs: 3_200, untilMs: 3_500 }),
    ],
    [
      "a payment's key is lost",
      'false_failures',
      (facts) => (paidAt(facts, IN_SPAN)[1] = refused(AFTER)),
    ],
    [
      'a payment is lost that Stripe had',
      'lost_payments',
      (facts) => {
        paidAt(facts, IN_SPAN)[0] = answer(202, unsent, at(IN_SPAN));
        facts.restores[0]!.madeAtProviders.push(unsent.id);
      },
    ],
    [
      'a key that was told "failed" is charged',
      'double_charges',
      (facts) =>
        (paidAt(facts, IN_SPAN)[0] = answer(402, { ...unsent, status: 'failed' }, at(IN_SPAN))),
    ],
    [
      'a payment that comes back was answered with a 404',
      'lost_payments',
      ({ exchanges }) => {
        const answers = [answer(404, undefined, at(AFTER))];
        exchanges.push({ kind: 'read', key: 'g', order: 'A', target: 'pay_a', answers });
      },
    ],
  ];

  test.each(NEVER_EXCUSED)('it is damage if %s', (_name, damage, plant) => {
    const facts = restoredFacts();
    plant(facts);
    expect(audit(facts).counts[damage]).toBeGreaterThan(0);
  });

  test('a duplicate that has an event counts', () => {
    const facts = restoredFacts();
    const { payments, events } = facts.stored;
    const data = { ...unsent, status: 'canceled' };
    payments.push({ ...payments[1]!, ...data, closing: 'duplicate', created_at: new Date(AFTER) });
    events.push({ id: 'evt_payment_canceled', type: 'payment.canceled', data });
    expect(audit(facts).counts.ledger_mismatches).toBe(1);
  });

  const CLAIMS: Record<string, [soundAt: number, (facts: Facts, createdAt: Date) => unknown]> = {
    'a refund goes to finance only if it was in the copy': [
      BEFORE,
      (facts, createdAt) => {
        addStuckRefund(facts);
        facts.stored.refunds[1]!.created_at = createdAt;
      },
    ],
    'a payment gives way as a duplicate only if it was claimed afterwards': [
      AFTER,
      (facts, created_at) => {
        const { payments } = facts.stored;
        const closed = { status: 'canceled', closing: 'duplicate', created_at };
        payments.push({ ...payments[1]!, ...unsent, ...closed });
        paidAt(facts, IN_SPAN).splice(1, 0, answer(202, unsent, at(AFTER)));
      },
    ],
    "another request under a lost payment's key gives way only if it was claimed afterwards": [
      AFTER,
      (facts, created_at) => {
        const { payments, events } = facts.stored;
        const data = { ...unsent, status: 'canceled', amount: 1001, amount_captured: 0 };
        payments.push({ ...payments[1]!, ...data, closing: 'replaced', created_at });
        events.push({ id: 'evt_payment_canceled', type: 'payment.canceled', data });
        paidAt(facts, IN_SPAN);
        const reused = { ...refused(AFTER), code: 'idempotency_key_reused' };
        const answers = [answer(202, { ...data, status: 'pending' }, at(AFTER)), reused];
        facts.exchanges.push({ kind: 'pay', key: 'a', order: 'A', amount: 1001, answers });
      },
    ],
    'a refund stands in for a lost one only if it was claimed afterwards': [
      AFTER,
      ({ exchanges, stored, theirs }, createdAt) => {
        stored.refunds[0]!.created_at = createdAt;
        theirs.refunds[0]!.ourId = 'ref_lost';
        const lost = { ...stored.refunds[0]!, id: 'ref_lost' };
        const answers = [answer(201, lost, at(IN_SPAN)), answer(201, stored.refunds[0], at(AFTER))];
        exchanges[2]!.answers = answers;
      },
    ],
  };

  test.each(Object.entries(CLAIMS))('%s', (_name, [soundAt, plant]) => {
    const soundTimes = [BEFORE, AFTER].filter((ms) => {
      const facts = restoredFacts();
      plant(facts, new Date(ms));
      return audit(facts).findings.length === 0;
    });
    expect(soundTimes).toEqual([soundAt]);
  });
});
