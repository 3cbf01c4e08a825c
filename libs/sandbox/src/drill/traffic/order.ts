import { setTimeout as sleep } from 'node:timers/promises';
import type { Simulator } from '#sandbox/stripe-simulator';
import type { Answer, Exchange, Shown } from '../audit/facts.js';
import type { Dice } from '../dice.js';
import type { StripeFaults } from '../faults/stripe-faults.js';
import type { Client } from './client.js';

const PATIENCE = 20;
const MAX_PAYMENT_ATTEMPTS = 5;

export interface Shop {
  client: Client;
  simulator: Simulator;
  stripeFaults: StripeFaults;
  /** The ids of the refunds that the drill made at Stripe. */
  dashboardRefunds: string[];
  /** The ids of the service's refunds that some of those were made in place of. */
  replacedRefunds: string[];
}

export interface Terms {
  amount?: number;
  reference?: string;
  payment_method?: string;
  capture_method?: 'manual';
}

/** A payment that has reached Stripe. */
export type Attached = Shown & { provider_id: string };

/** One thing that a shopper buys, and so must pay for at most once. */
export class Order {
  readonly amount: number;
  private keys = 0;

  constructor(
    readonly name: string,
    readonly dice: Dice,
    readonly shop: Shop,
  ) {
    this.amount = dice.between(500, 50_000);
  }

  newKey(): string {
    return `${this.name}/${++this.keys}`;
  }

  pay(terms: Terms = {}, patience = PATIENCE, key = this.newKey()): Promise<Answer> {
    const body = {
      amount: this.amount,
      currency: 'usd',
      reference: this.name,
      payment_method: 'pm_card_visa',
      metadata: { order: this.name },
      ...terms,
    };
    return this.ask({ kind: 'pay', key, amount: body.amount }, '/payments', body, patience);
  }

  /** Pays as a client should: a new key only after a 402. Gives the payment if it reached `status`. */
  async payUntil(status: string, terms: Terms = {}): Promise<Attached | undefined> {
    for (let attempts = 0; attempts < MAX_PAYMENT_ATTEMPTS; attempts++) {
      const answer = await this.pay(terms);
      if (answer.status === 402) continue;
      const hasReached = answer.status === 201 && answer.shown?.status === status;
      return hasReached ? (answer.shown as Attached) : undefined;
    }
    return undefined;
  }

  capture({ id }: Shown, amount?: number, patience = PATIENCE): Promise<Answer> {
    const asked = { kind: 'capture', key: this.newKey(), target: id, amount } as const;
    return this.ask(asked, `/payments/${id}/capture`, { amount }, patience);
  }

  cancel({ id }: Shown): Promise<Answer> {
    return this.ask(
      { kind: 'cancel', key: this.newKey(), target: id },
      `/payments/${id}/cancel`,
      {},
    );
  }

  refund({ id }: Shown, amount?: number, patience = PATIENCE): Promise<Answer> {
    const asked = { kind: 'refund', key: this.newKey(), target: id, amount } as const;
    return this.ask(asked, `/payments/${id}/refunds`, { amount }, patience);
  }

  cancelRefund({ id }: Shown): Promise<Answer> {
    const asked = { kind: 'cancel_refund', key: this.newKey(), target: id } as const;
    return this.ask(asked, `/refunds/${id}/cancel`, {});
  }

  read({ id }: Shown): Promise<Answer> {
    return this.ask({ kind: 'read', key: this.newKey(), target: id }, `/payments/${id}`);
  }

  /** Acts on the intent at Stripe after a moment, as a shopper or a bank would, if it still can. */
  async atStripe(payment: Attached, act: (intent: { id: string }) => unknown): Promise<void> {
    await sleep(this.dice.between(0, 200));
    const intent = { id: payment.provider_id };
    if (this.shop.simulator.intents.get(intent).status === payment.status) act(intent);
  }

  share(percent: number): number {
    return Math.floor((this.amount * percent) / 100);
  }

  private ask(
    asked: Pick<Exchange, 'kind' | 'key' | 'target' | 'amount'>,
    path: string,
    body?: object,
    patience = PATIENCE,
  ): Promise<Answer> {
    const request = { ...asked, order: this.name, path, body, answers: [] };
    return this.shop.client.ask(request, this.dice.fork(), patience);
  }
}
