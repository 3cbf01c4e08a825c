import { expect } from 'vitest';
import { MINUTE_MS } from '#core';
import type { Api } from './api.js';
import type { System } from './system.js';

export type Kind = 'payment' | 'capture' | 'cancel' | 'refund';

/** An operation that is ready to send, and the check that it happened exactly once. */
export interface Flow {
  send(api: Api): ReturnType<Api['post']>;
  /** What the client is told once it has happened. */
  doneStatus: number;
  expectOnce(): void;
  expectNever(): void;
}

let flows = 0;

export async function prepare(system: System, kind: Kind): Promise<Flow> {
  const key = `flow-${++flows}`;
  const metadata = { key };
  const { stripe } = system;
  const charged = () => stripe.charges.list({ metadata }).map((charge) => charge.amount_captured);
  if (kind === 'payment') {
    return {
      send: (api) => api.pay({ metadata }, key),
      doneStatus: 201,
      expectOnce: () => expect(charged()).toEqual([1999]),
      expectNever: () => expect(charged()).toEqual([]),
    };
  }
  const capture_method = kind === 'refund' ? 'automatic' : 'manual';
  const { id, provider_id: intent } = (await system.api.pay({ metadata, capture_method })).body;
  const effects = {
    capture: charged,
    cancel: () => (stripe.intents.get({ id: intent }).status === 'canceled' ? [700] : []),
    refund: () => stripe.refunds.list({ intent }).map((refund) => refund.amount),
  }[kind];
  const path = `/payments/${id}/${kind === 'refund' ? 'refunds' : kind}`;
  return {
    send: (api) => api.post(path, kind === 'cancel' ? {} : { amount: 700 }, key),
    doneStatus: kind === 'refund' ? 201 : 200,
    expectOnce: () => expect(effects()).toEqual([700]),
    expectNever: () => expect(effects()).toEqual([]),
  };
}

/** Reconciles until past every lease and backoff, but inside the charge window. */
export async function settle(system: System) {
  for (let pass = 0; pass < 4; pass++) await system.reconcile(MINUTE_MS / 2);
}
