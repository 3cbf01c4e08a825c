import type { Counter, Histogram } from 'prom-client';
import Stripe from 'stripe';
import { type AccountSettings, type Clock, messageOf } from '#core';
import type { AccountPins } from '../account-pins.js';
import type { BackgroundPace } from '../background-pace.js';
import { notRun, type Outcome } from '../outcome.js';
import { isRateLimit, outcomeOfError, outcomeOfResponse } from './stripe-outcomes.js';

/** Background calls are paced; a shopper's go at once. */
export type Lane = 'shopper' | 'background';

export interface StripeCall<Body extends { object: string }, Value> {
  /** For metrics. */
  name: string;
  object: Body['object'];
  send: (api: Stripe['v1']) => Promise<Stripe.Response<Body>>;
  /** Throws if the body is not what was asked for, which makes the outcome unknown. */
  convert: (body: Body) => Value;
  notAfter?: Date;
}

/** Makes one call on one account and lane. */
export type CallStripe = <Body extends { object: string }, Value>(
  call: StripeCall<Body, Value>,
) => Promise<Outcome<Value>>;

/** What the connections to all accounts share. */
export interface ConnectionParts {
  httpClient: Stripe.HttpClient;
  pace: BackgroundPace;
  pins: AccountPins;
  clock: Clock;
  durations: Histogram<'call'>;
  outcomes: Counter<'call' | 'outcome'>;
}

/** The way to one Stripe account. No call leaves before the key is known to belong to it. */
export class StripeConnection {
  private readonly stripe: Stripe;
  private verification: Promise<void> | undefined;

  constructor(
    private readonly account: AccountSettings,
    private readonly parts: ConnectionParts,
  ) {
    const { httpClient } = parts;
    this.stripe = new Stripe(account.secretKey, {
      httpClient,
      maxNetworkRetries: 0,
      telemetry: false,
    });
  }

  verify(): Promise<void> {
    const askAccountId = (): Promise<Outcome<string>> =>
      this.attempt({
        name: 'read_account',
        object: 'account',
        send: (api) => api.accounts.retrieveCurrent(),
        convert: ({ id }) => id,
      });
    this.verification ??= this.parts.pins
      .verify(this.account, askAccountId)
      .catch((error: unknown) => {
        this.verification = undefined;
        throw error;
      });
    return this.verification;
  }

  on(lane: Lane): CallStripe {
    return async (call) => {
      if (lane === 'background') await this.parts.pace.turn();
      try {
        await this.verify();
      } catch (error) {
        return notRun(messageOf(error));
      }
      if (call.notAfter && this.parts.clock.now() >= call.notAfter) {
        return notRun('the time to send it had passed');
      }
      return this.attempt(call);
    };
  }

  private async attempt<Body extends { object: string }, Value>(
    call: StripeCall<Body, Value>,
  ): Promise<Outcome<Value>> {
    const startedMs = performance.now();
    let outcome: Outcome<Value>;
    try {
      const response = await withoutStackTraces(() => call.send(this.stripe.v1));
      outcome = outcomeOfResponse(response, call.object, call.convert);
    } catch (error) {
      if (isRateLimit(error)) this.parts.pace.giveWay();
      outcome = outcomeOfError(error);
    }
    this.parts.durations.observe({ call: call.name }, (performance.now() - startedMs) / 1000);
    this.parts.outcomes.inc({ call: call.name, outcome: outcome.kind });
    return outcome;
  }
}

/** The SDK formats a stack trace for every call, in case it fails. No outcome ever shows one. */
function withoutStackTraces<Result>(start: () => Result): Result {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return start();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}
