import { afterEach, describe, expect, test } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '#core';
import { Operations, Runner } from '#operations';
import { OPEN_OPERATIONS, OpenOperations, PaymentSync } from '#payments';
import { settle } from '../support/flows.js';
import { eventually, useSystem } from '../support/system.js';
import { type Disputed, disputeOn, EVIDENCE, expectNoEvidenceKept } from './disputes.js';

// No client waits, so the request makes one attempt and the reconciler the rest.
const system = useSystem({ role: 'api', dailyReports: false, env: { REQUEST_WAIT_SECONDS: '0' } });
const SENDS = ['update_dispute', 'close_dispute'] as const;

afterEach(async () => {
  system.stripe.faults.clear({});
  expect(await system.get(OpenOperations).pending()).toMatchObject([{ count: 0 }]);
});

async function open(options?: object) {
  const { id } = (await system.api.pay()).body;
  await eventually(async () => expect((await system.api.payment(id)).status).toBe('succeeded'));
  return disputeOn(system, await system.api.payment(id), options);
}

type Kind = 'submit' | 'accept';

async function operationOf({ id }: { id: string }) {
  const [row] = await system.sql('SELECT id FROM operations WHERE idempotency_key = ?', [id]);
  return (await system.get(Operations).get(row.id))!;
}

/** Sends the request into a fault, and waits until its one attempt is over. */
async function interrupted(dispute: Disputed, kind: Kind, fault: object) {
  system.stripe.faults.add({ call: [...SENDS], ...fault } as any);
  await dispute[kind](dispute.id);
  await attemptEnded(dispute);
}

function attemptEnded(dispute: { id: string }) {
  return eventually(async () => expect((await operationOf(dispute)).leasedUntil).toBeNull());
}

function outcome(dispute: Disputed, kind: Kind, key = dispute.id) {
  return eventually(async () => {
    const reply = await dispute[kind](key);
    expect(reply.status).not.toBe(202);
    return reply;
  });
}

describe.for([
  ['submit', 'under_review'],
  ['accept', 'lost'],
] as const)('%s', ([kind, status]) => {
  test.for([
    ['drop_reply', 1],
    ['error_after_work', 1],
    ['drop_request', 2],
    ['error_before_work', 2],
  ] as const)('happens once after %s, in %i sends', async ([fault, sends]) => {
    const dispute = await open();
    await interrupted(dispute, kind, { kind: fault });
    await settle(system);

    expect(await outcome(dispute, kind)).toMatchObject({ status: 200, body: { status } });
    expect(dispute.atStripe().status).toBe(status);
    expect(dispute.sends()).toHaveLength(sends);
  });

  test('is read back after Stripe has forgotten the key', async () => {
    const dispute = await open();
    await interrupted(dispute, kind, { kind: 'drop_reply' });
    await system.reconcile(2 * DAY_MS);

    expect((await outcome(dispute, kind)).status).toBe(200);
    expect(dispute.sends()).toHaveLength(1);
  });

  test('fails if evidence was submitted in the Dashboard while its send was lost', async () => {
    const dispute = await open();
    await interrupted(dispute, kind, { kind: 'drop_request' });
    system.stripe.disputes.submit({ id: dispute.id, evidence: EVIDENCE });
    await settle(system);

    expect(await outcome(dispute, kind)).toMatchObject({
      status: 402,
      body: { failure: { code: 'dispute_not_open' }, dispute: { status: 'under_review' } },
    });
    expect(dispute.sends()).toHaveLength(1);
  });

  test('fails if the dispute is accepted in the Dashboard between its read and its send', async () => {
    const dispute = await open();
    const gate = system.stripe.hold({ call: [...SENDS], at: 'request' });
    await dispute[kind](dispute.id);
    await gate.reached;
    system.stripe.disputes.accept({ id: dispute.id });
    gate.release();

    expect(await outcome(dispute, kind)).toMatchObject({
      status: 402,
      body: { failure: { code: 'dispute_not_open' }, dispute: { status: 'lost' } },
    });
  });

  test('keeps out other requests while open, and succeeds though its event comes first', async () => {
    const dispute = await open();
    const gate = system.stripe.hold({ call: [...SENDS], at: 'reply' });
    const first = await dispute[kind](dispute.id);
    await gate.reached;
    expect(first).toMatchObject({ status: 202, headers: { location: dispute.path } });
    for (const rival of [await dispute.submit(), await dispute.accept()])
      expect(rival.body.code).toBe('operation_in_progress');
    await dispute.hear();
    gate.release();

    expect(await outcome(dispute, kind)).toMatchObject({ status: 200, body: { status } });
    expect(dispute.sends()).toHaveLength(1);
  });

  test('fails at once with a key that may not write disputes', async () => {
    const dispute = await open();
    await interrupted(dispute, kind, { kind: 'forbidden' });
    const { status, body } = await outcome(dispute, kind);
    expect([status, body.failure.code]).toEqual([402, 'not_sent']);
    expect(body.detail).toContain('rak_dispute_write');
  });
});

test('of evidence and an accept at once on two replicas, one goes through', async () => {
  const replica = await system.replica('api');
  const dispute = await open();
  const gate = system.stripe.hold({ call: [...SENDS], at: 'request' });
  const [submit, accept] = await Promise.all([
    dispute.submit('submit'),
    system.api.at(replica.url).post(`${dispute.path}/accept`, {}, 'accept'),
  ]);
  gate.release();

  expect([submit.status, accept.status].sort()).toEqual([202, 409]);
  const winner = submit.status === 202 ? 'submit' : 'accept';
  expect((await outcome(dispute, winner, winner)).body.status).toBe(dispute.atStripe().status);
  expect(dispute.sends()).toHaveLength(1);
});

test('a send that lands between the read-back and the resend is still ours', async () => {
  const dispute = await open();
  await interrupted(dispute, 'submit', { kind: 'error_then_work' });
  const gate = system.stripe.hold({ call: 'update_dispute', at: 'request' });
  const settling = settle(system);
  await gate.reached;
  system.stripe.faults.finishWork();
  gate.release();
  await settling;

  expect((await outcome(dispute, 'submit')).status).toBe(200);
  expect(dispute.sends().map(({ status }) => status)).toEqual([500, 400]);
  expect(dispute.submissions()).toBe(1);
});

test('a send that arrives after its resend meets its key, even on a reopened dispute', async () => {
  const dispute = await open({ inquiry: true });
  const gate = system.stripe.hold({ call: 'update_dispute', at: 'request' });
  await dispute.submit(dispute.id);
  await gate.reached;
  await system.get(PaymentSync).resume(await operationOf(dispute));
  system.stripe.disputes.escalate({ id: dispute.id });
  gate.release();
  await system.get(Runner).drain();

  expect(dispute.sends().map(({ status }) => status)).toEqual([200, 200]);
  expect(dispute.submissions()).toBe(1);
});

test('a worker that wakes late with an old read sends nothing, even to a reopened dispute', async () => {
  const dispute = await open({ inquiry: true });
  await interrupted(dispute, 'submit', { kind: 'drop_request' });
  const gate = system.stripe.hold({ call: 'retrieve_dispute', at: 'reply' });
  const late = system.get(PaymentSync).resume(await operationOf(dispute));
  await gate.reached;
  await system.reconcile(MINUTE_MS);
  system.stripe.disputes.escalate({ id: dispute.id });
  await dispute.hear();
  system.advance(2 * DAY_MS);
  gate.release();
  await late;

  expect(dispute.sends()).toHaveLength(2);
  expect((await system.api.get(dispute.path)).body.status).toBe('needs_response');
  expect((await outcome(dispute, 'submit')).body.status).toBe('warning_under_review');
});

describe('when the deadline passes meanwhile', () => {
  const nearlyDue = () => open({ at: system.clock.now().getTime() - 14 * DAY_MS + HOUR_MS });

  test('evidence that was never sent fails', async () => {
    const dispute = await nearlyDue();
    await interrupted(dispute, 'submit', { call: 'retrieve_dispute', kind: 'proxy_503' });
    await system.reconcile(2 * HOUR_MS);

    expect((await outcome(dispute, 'submit')).body.failure.code).toBe('dispute_past_due');
    expect(dispute.sends()).toEqual([]);
  });

  test('evidence that may still land is sent again, and shows that it was late', async () => {
    const dispute = await nearlyDue();
    await interrupted(dispute, 'submit', { kind: 'drop_request' });
    await system.reconcile(2 * HOUR_MS);

    expect((await outcome(dispute, 'submit')).body).toMatchObject({
      submission_count: 1,
      submitted_late: true,
    });
  });
});

test('a draft whose reply was lost is found, and is never submitted', async () => {
  const dispute = await open();
  const body = { evidence: EVIDENCE, submit: false };
  const draft = {
    ...dispute,
    submit: (key?: string) => system.api.post(`${dispute.path}/evidence`, body, key),
  };
  await interrupted(draft, 'submit', { kind: 'drop_reply' });
  await settle(system);

  expect((await outcome(draft, 'submit')).body).toMatchObject({ has_evidence: true });
  expect([dispute.sends().length, dispute.submissions()]).toEqual([1, 0]);
});

test.for([
  ['', false],
  [', though the inquiry has become a chargeback', true],
] as const)(
  'a retry whose claim a restore has lost finds its own submission%s',
  async ([, inquiry]) => {
    const dispute = await open({ inquiry });
    await outcome(dispute, 'submit');
    await system.sql('DELETE FROM operations WHERE idempotency_key = ?', [dispute.id]);
    await system.sql('DELETE FROM dispute_actions WHERE dispute_id = ?', [dispute.id]);
    if (inquiry) system.stripe.disputes.escalate({ id: dispute.id });
    await dispute.hear();

    expect((await outcome(dispute, 'submit')).status).toBe(200);
    expect(dispute.sends()).toHaveLength(1);
  },
);

test('an accept whose send a restore has lost has succeeded', async () => {
  const dispute = await open();
  await interrupted(dispute, 'accept', { kind: 'drop_reply' });
  await system.sql("UPDATE dispute_actions SET sends = 0, open_sends = '[]' WHERE dispute_id = ?", [
    dispute.id,
  ]);
  await settle(system);

  expect(await outcome(dispute, 'accept')).toMatchObject({ status: 200, body: { status: 'lost' } });
  expect(dispute.sends()).toHaveLength(1);
});

test('a refund that was still waiting to be sent when a chargeback came is never sent', async () => {
  const { id, payment, hear } = await open({ inquiry: true });
  const refund = () => system.api.post(`/payments/${payment.id}/refunds`, {}, id);
  system.stripe.faults.add({ call: 'refund', kind: 'unauthorized' });
  await refund();
  await attemptEnded({ id });
  system.stripe.disputes.escalate({ id });
  system.stripe.disputes.setRefundable({ id, refundable: true });
  await hear();
  await settle(system);

  expect((await refund()).body.refund.failure.code).toBe('payment_disputed');
  expect(system.stripe.refunds.list({ intent: payment.provider_id })).toEqual([]);
});

test('operators see an open one, which is given up after a day if it was never sent', async () => {
  const dispute = await open();
  const outage = { call: 'retrieve_dispute', kind: 'proxy_503', count: 'always' };
  await interrupted(dispute, 'submit', outage);
  const operations = system.get(OpenOperations);
  const seen = { kind: 'dispute_evidence', payment_id: dispute.payment.id };

  expect((await operations.stuck(10)).data).toMatchObject([{ ...seen, status: 'pending' }]);
  expect(await operations.pending()).toMatchObject([{}, { kind: seen.kind, count: 1 }]);
  expect(await system.sql(`SELECT * FROM ${OPEN_OPERATIONS}`)).toMatchObject([
    { ...seen, account: 'default', amount: 1999, currency: 'usd', waits_on: 'stripe' },
  ]);

  await system.reconcile(DAY_MS + MINUTE_MS);
  expect((await outcome(dispute, 'submit')).body.failure.code).toBe('not_sent');
  await expectNoEvidenceKept(system);
});
