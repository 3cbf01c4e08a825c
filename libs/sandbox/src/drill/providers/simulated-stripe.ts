import { DEFAULT_ACCOUNT } from '#core';
import { EVENT_TYPES } from '#providers';
import type { Call, CallName, Simulator } from '#sandbox/stripe-simulator';
import type { ProviderBooks } from '../audit/facts.js';
import { CallFaults } from '../faults/call-faults.js';
import { type Counts, Tally } from '../tally.js';
import type { Listable, OpenPayment, SimulatedProvider, StrayRow } from './simulated-provider.js';
import { readStripeBooks } from './stripe-books.js';

const INTENT_WRITES: CallName[] = ['create', 'confirm', 'capture', 'cancel'];
const DISPUTE_WRITES: CallName[] = ['update_dispute', 'close_dispute'];
const SETUP_WRITES: CallName[] = [
  'create_customer',
  'create_setup',
  'confirm_setup',
  'cancel_setup',
];

export class SimulatedStripe implements SimulatedProvider {
  readonly id = 'stripe';
  readonly account = DEFAULT_ACCOUNT;
  readonly sweeps = [`sweep:${DEFAULT_ACCOUNT}`];
  readonly eventTypes = EVENT_TYPES;
  readonly faults: CallFaults;
  readonly webhooks: Simulator['webhooks'];

  constructor(readonly simulator: Simulator) {
    this.webhooks = simulator.webhooks;
    this.faults = new CallFaults(this.id, simulator.faults, {
      payment: INTENT_WRITES,
      rare: [...SETUP_WRITES, ...DISPUTE_WRITES],
    });
  }

  takeEvents(): string[] {
    return this.webhooks.drop().map(({ id }) => id);
  }

  refund(intent: string, amount: number): string {
    return this.simulator.refunds.create({ intent, amount }).id;
  }

  refundErrors(): string[] {
    return this.faults.refundErrors();
  }

  watchRefusals(): () => string[] {
    const refusals = (): Call[] =>
      this.simulator.calls.list({ call: 'refund' }).filter(({ status }) => status === 400);
    const before = new Set(refusals());
    return () =>
      refusals()
        .filter((call) => !before.has(call))
        .map(({ params }) => String(params.payment_intent ?? params.charge));
  }

  watch(): () => Listable[] {
    const { intents, refunds } = this.simulator;
    const [intentCount, refundCount] = [intents.list().length, refunds.list().length];
    return () => [
      ...intents
        .list()
        .slice(intentCount)
        .map(({ metadata, status }) => ({
          ourId: metadata.payonce_payment,
          isCharge: status === 'succeeded',
        })),
      ...refunds
        .list()
        .slice(refundCount)
        .map(({ metadata }) => ({ ourId: metadata?.payonce_refund, isCharge: false })),
    ];
  }

  /** Not those of refunds, setups and evidence, whose safety rests on the 24 hours that Stripe promises. */
  forgetKeys(): void {
    this.simulator.keys.forget({ call: [...INTENT_WRITES, 'close_dispute'] });
  }

  endPaymentWait({ status, providerId: id }: OpenPayment): void {
    const { intents } = this.simulator;
    if (!id.startsWith('pi_')) return this.captureBareHold(id);
    if (intents.get({ id }).status !== status) return;
    if (status === 'processing') intents.settleProcessing({ id });
    const next = intents.get({ id }).next_action;
    if (next?.oxxo_display_details ?? next?.verify_with_microdeposits)
      intents.passChallenge({ id });
    if (status === 'requires_capture') intents.expireHold({ id });
  }

  endRefundWait(intent: string, refund: string): void {
    const { refunds } = this.simulator;
    for (const { id, status } of refunds.list({ intent })) {
      if (id === refund && status === 'pending') refunds.setStatus({ id, status: 'succeeded' });
    }
  }

  hasRefund(intent: string, ourId: string): boolean {
    return this.simulator.refunds
      .list({ intent })
      .some(({ metadata }) => metadata?.payonce_refund === ourId);
  }

  passDay(): void {
    this.simulator.keys.forget();
    this.simulator.faults.finishWork();
  }

  books(since: Date): ProviderBooks {
    return readStripeBooks(this.simulator, since);
  }

  balance(): Counts {
    const { available, pending } = this.simulator.books.balance();
    const sums = new Tally();
    for (const { currency, amount } of [...available, ...pending]) sums.add(currency, amount);
    return sums.counts;
  }

  addFunds(amount: number, at: Date): void {
    this.simulator.books.adjust({ amount, type: 'topup', reportingCategory: 'topup', at });
  }

  debit(amount: number): StrayRow {
    return this.simulator.books.adjust({ amount: -amount, reportingCategory: 'other_adjustment' });
  }

  private captureBareHold(id: string): void {
    const { charges } = this.simulator;
    const charge = charges.list({ include: 'authorized' }).find((one) => one.id === id);
    if (charge && !charge.captured && !charge.refunded) charges.capture({ id });
  }
}
