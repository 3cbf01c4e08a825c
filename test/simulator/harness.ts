import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { type Simulator, type SimulatorOptions, startSimulator } from '#sandbox/stripe-simulator';
import Stripe from 'stripe';
import { onTestFinished } from 'vitest';

export const ORDER = {
  amount: 10_000,
  currency: 'usd',
  automatic_payment_methods: { enabled: true, allow_redirects: 'never' },
} as const;

export function clientOf(simulator: Pick<Simulator, 'port'>, key = 'sk_test_any') {
  const { port } = simulator;
  const options = { host: '127.0.0.1', port, maxNetworkRetries: 0, telemetry: false };
  return new Stripe(key, { ...options, protocol: 'http' }).v1;
}

/** A simulator that lasts for one test, and the real SDK pointed at it. */
export async function setUp(options?: SimulatorOptions) {
  const simulator = await startSimulator(options);
  onTestFinished(() => simulator.close());
  const stripe = clientOf(simulator);
  const pay = (
    payment_method = 'pm_card_visa',
    params: Partial<Stripe.PaymentIntentCreateParams> = {},
    idempotencyKey?: string,
  ) =>
    stripe.paymentIntents.create(
      { ...ORDER, confirm: true, payment_method, ...params },
      idempotencyKey ? { idempotencyKey } : undefined,
    );
  /** One HTTP attempt, where the SDK would send again after a cut connection. */
  const post = (path: string, form: string, headers = {}, signal?: AbortSignal) =>
    fetch(simulator.url + path, {
      method: 'POST',
      headers: { authorization: 'Bearer sk_test_any', ...headers },
      body: new URLSearchParams(form),
      signal,
    });
  return { simulator, stripe, pay, post };
}

export function errorOf(call: Promise<unknown>): Promise<any> {
  return call.then(
    () => Promise.reject(new Error('The call succeeded')),
    (error) => error,
  );
}

/** Receives webhooks, keeps those that the SDK finds well signed, and answers `statuses` first. */
export async function startEndpoint() {
  const secret = 'whsec_test';
  const server = createServer(async (request, response) => {
    const signature = request.headers['stripe-signature']!;
    const event = Stripe.webhooks.constructEvent(await buffer(request), signature, secret);
    endpoint.events.push(event);
    await endpoint.beforeAnswer?.(event);
    response.writeHead(endpoint.statuses.shift() ?? 200).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const endpoint = {
    webhook: { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, secret },
    events: [] as Stripe.Event[],
    statuses: [] as number[],
    beforeAnswer: undefined as ((event: any) => Promise<unknown>) | undefined,
  };
  return endpoint;
}
