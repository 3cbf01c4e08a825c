import { randomUUID } from 'node:crypto';
import type { System } from './system.js';

/** A new order with its checkout token, and `browser`, which calls the API with that token. */
export async function openOrder(system: System, fields: object = {}) {
  const terms = { reference: `order-${randomUUID()}`, amount: 4800, currency: 'usd', ...fields };
  const { reference, amount, currency } = terms;
  const { token, expires_at } = (await system.api.post('/checkout-tokens', terms)).body;
  return {
    order: { reference, amount, currency, token: token as string },
    reference,
    expiresAt: new Date(expires_at),
    browser: system.api.as(token),
    charges: () => chargesFor(system, reference),
  };
}

/** Picks out one order's calls and charges at the simulator. */
export function ofOrder(reference: string) {
  return { metadata: { payonce_reference: reference } };
}

export function chargesFor(system: System, reference: string) {
  return system.stripe.charges.list(ofOrder(reference));
}
