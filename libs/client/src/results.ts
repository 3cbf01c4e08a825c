import type { components } from './schema.generated.js';

/** Every request and answer body of the API, by its name in the OpenAPI document. */
export type Schemas = components['schemas'];
export type Payment = Schemas['Payment'];
export type Refund = Schemas['Refund'];
export type Problem = Schemas['Problem'];

/** A payment that Stripe.js can carry on with. */
export type WaitingPayment = Payment & { client_secret: string };

/** Money may have moved, or may yet. Never call it a failure: make the same call again. */
export interface Unknown {
  outcome: 'unknown';
  /** Why the client stopped asking, if the service said. An expired token is one reason. */
  problem?: Problem;
}

/** The service did not accept the request, and no earlier send of it is in doubt. */
export interface Refused {
  outcome: 'refused';
  problem: Problem;
}

/** The order has no payment. */
export interface Unpaid {
  outcome: 'unpaid';
}

export type PaymentResult =
  /** The money is taken. */
  | { outcome: 'paid'; payment: Payment }
  /** The money is held, for the shop to capture. */
  | { outcome: 'authorized'; payment: Payment }
  /** The bank has it, and may take days to say. */
  | { outcome: 'processing'; payment: Payment }
  /** The shopper must authenticate. */
  | { outcome: 'needs_action'; payment: WaitingPayment }
  /** The shopper must give a card. If they have tried one, `payment.failure` says what went wrong. */
  | { outcome: 'needs_method'; payment: WaitingPayment }
  /** It failed or was cancelled, and can never take money. */
  | { outcome: 'declined'; payment: Payment }
  | Unknown
  | Refused;

/** What came of a capture, a cancel or a refund. */
export type ActionResult<Subject> =
  | ({ outcome: 'done' | 'processing' } & Subject)
  /** Proved not to have happened. Another try needs a new key. */
  | { outcome: 'failed'; problem: Problem }
  | Unknown
  | Refused;
