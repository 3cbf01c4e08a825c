import { describe, expect, it } from 'vitest';
import { useSystem } from '../support/system.js';

const system = useSystem({ role: 'api' });

describe('POST /payments', () => {
  it('pays, and hands every field to Stripe', async () => {
    const fields = {
      description: 'Two mugs',
      receipt_email: 'shopper@example.com',
      statement_descriptor_suffix: 'MUGS',
      shipping: { name: 'A shopper', address: { line1: '1 High Street', country: 'GB' } },
      allowed_payment_method_types: ['card'],
      metadata: { cart: '7', constructor: 'plain text' },
    };
    const { status, body } = await system.api.pay({
      ...fields,
      reference: 'order-1',
      currency: 'USD',
    });

    expect(status).toBe(201);
    expect(body).toMatchObject({
      status: 'succeeded',
      amount: 1999,
      amount_captured: 1999,
      amount_refunded: 0,
      currency: 'usd',
      reference: 'order-1',
      metadata: fields.metadata,
      failure: null,
    });
    expect(body).not.toHaveProperty('client_secret');
    expect(await system.api.payment(body.id)).toEqual(body);
    expect(system.stripe.intents.get({ id: body.provider_id })).toMatchObject({
      ...fields,
      metadata: {
        cart: '7',
        payonce_payment: body.id,
        payonce_tenant: 'shop',
        payonce_reference: 'order-1',
      },
    });
  });

  it('keeps an amount above 2^31 exact', async () => {
    const { body } = await system.api.pay({ amount: 99_999_999_999 });
    expect((await system.api.payment(body.id)).amount_captured).toBe(99_999_999_999);
  });

  it.each([
    [{ amount: 1000.4 }, 'amount'],
    [{ amount: '1000' }, 'amount'],
    [{ amount: true }, 'amount'],
    [{ amount: 0 }, 'amount'],
    [{ amount: null }, 'amount'],
    [{ amount: undefined }, 'amount'],
    [{ amount: 1e12 }, 'amount'],
    [{ ammount: 5 }, 'ammount'],
    [{ constructor: null }, 'constructor'],
    [{ currency: 'dollars' }, 'currency'],
    [{ currency: 'zzz' }, 'currency'],
    [{ payment_method: '4242424242424242' }, 'payment_method'],
    [{ confirmation_token: 'ctoken_1' }, 'confirmation_token'],
    [{ payment_method: undefined, off_session: true }, 'off_session'],
    [{ reference: 'half a pair \ud83c' }, 'reference'],
    [{ metadata: { payonce_payment: 'x' } }, 'metadata'],
    [{ metadata: { nested: { a: 'b' } } }, 'metadata'],
    [{ shipping: { name: 'A', address: { town: 'B' } } }, 'shipping.address.town'],
  ])('refuses %j, naming the field', async (fields, field) => {
    const calls = system.stripe.calls.count();
    const { status, body, text } = await system.api.pay(fields);

    expect({ status, code: body.code }).toEqual({ status: 400, code: 'invalid_request' });
    expect(body.detail).toContain(field);
    expect(text).not.toContain('4242');
    expect(system.stripe.calls.count()).toBe(calls);
  });

  it.each(['{"amount":', '[]', 'null', '{"__proto__": {}}'])(
    'refuses the body %s',
    async (text) => {
      expect((await system.api.post('/payments', text)).body.code).toBe('invalid_request');
    },
  );

  it.each([
    [{ amount: 1 }, 'amount_too_small'],
    [{ payment_method: 'pm_nonesuch' }, 'resource_missing'],
  ])("turns Stripe's refusal of %j into a failed payment", async (fields, code) => {
    const { status, body } = await system.api.pay(fields);
    expect({ status, code: body.payment.failure.code }).toEqual({ status: 402, code });
  });
});

describe('reading payments', () => {
  it("shows each attempt and transition, with Stripe's request id", async () => {
    system.stripe.faults.add({ call: 'confirm', kind: 'error_after_work' });
    const { id } = (await system.api.pay()).body;
    const { data } = (await system.api.get(`/payments/${id}/history`)).body;

    expect(data.map((line: any) => `${line.step} ${line.result} ${line.status}`)).toEqual([
      'claim ok pending',
      'create ok pending',
      'confirm unknown pending',
      'read ok succeeded',
    ]);
    expect(data[2].provider_request_id).toBe(
      system.stripe.calls.list({ call: 'confirm' }).at(-1)!.requestId,
    );
  });

  it('pages newest first with no gap or repeat, and filters', async () => {
    const api = await system.apiFor({ role: 'merchant', tenant: 'pages' });
    const paid = await Promise.all(
      Array.from(
        { length: 25 },
        async (_, n) => (await api.pay({ reference: `r${n}` }, `k${n}`)).body,
      ),
    );
    const declined = (await api.pay({ payment_method: 'pm_card_chargeDeclined' })).body.payment;
    const ids = async (query: string) =>
      (await api.get(`/payments?${query}`)).body.data.map(({ id }: any) => id);

    const seen: string[] = await ids('limit=10');
    for (let more = true; more;) {
      const { body } = await api.get(`/payments?limit=10&starting_after=${seen.at(-1)}`);
      seen.push(...body.data.map(({ id }: any) => id));
      more = body.has_more;
    }
    expect(seen).toEqual(
      [...paid, declined]
        .map(({ id }) => id)
        .sort()
        .reverse(),
    );
    expect(await ids('reference=r3')).toEqual([paid[3].id]);
    expect(await ids('reference=R3')).toEqual([]);
    expect(await ids('idempotency_key=k4')).toEqual([paid[4].id]);
    expect(await ids('idempotency_key=unused')).toEqual([]);
    expect(await ids(`provider_id=${paid[5].provider_id}`)).toEqual([paid[5].id]);
    expect(await ids('status=failed')).toEqual([declined.id]);
    expect(await ids(`created_gte=${declined.created_at}`)).toEqual([declined.id]);
  });

  it.each([
    'limit=0',
    'limit=101',
    'status=paid',
    'created_gte=2027-02-30T00:00:00Z',
    'created_lt=yesterday',
    'starting_after=pay_1',
    'refrence=1',
    'status=failed&status=pending',
  ])('refuses the query %s', async (query) => {
    const { status, body } = await system.api.get(`/payments?${query}`);
    expect(status).toBe(400);
    expect(body.detail).toContain(query.split('=')[0]);
  });
});

describe('access', () => {
  it("answers 404 for another tenant's objects, on every route", async () => {
    const { id } = (await system.api.pay()).body;
    const refund = (await system.api.post(`/payments/${id}/refunds`, { amount: 1 })).body;
    const other = await system.apiFor({ role: 'merchant', tenant: 'other' });
    const replies = await Promise.all([
      ...['', '/refunds', '/history', '/disputes'].map((path) =>
        other.get(`/payments/${id}${path}`),
      ),
      ...['capture', 'cancel', 'refunds'].map((path) => other.post(`/payments/${id}/${path}`)),
      other.get(`/refunds/${refund.id}`),
    ]);

    expect(replies.map(({ status }) => status)).toEqual(Array(8).fill(404));
    expect((await other.get('/payments')).body).toEqual({ data: [], has_more: false });
  });

  it('answers 401 without a valid key, and 403 for the wrong role', async () => {
    const finance = await system.apiFor({ role: 'finance', name: 'Controller' });

    expect((await system.api.as(undefined).pay()).body.code).toBe('unauthenticated');
    expect((await system.api.as('po_merchant_0').pay()).status).toBe(401);
    expect((await finance.pay()).status).toBe(403);
  });
});
