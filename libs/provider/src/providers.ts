import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Counter, Histogram, Registry } from 'prom-client';
import { Clock, CodedError, secretKeyVariable, Settings } from '#core';
import { AccountPins, isLiveKey, WrongAccountError } from './account-pins.js';
import { BackgroundPace } from './background-pace.js';
import type { BooksProvider } from './books-provider.js';
import { notRun } from './outcome.js';
import type { Notice, PaymentProvider } from './payment-provider.js';
import { SingleAttemptHttpClient } from './stripe/single-attempt.http-client.js';
import { StripeBooksAdapter } from './stripe/stripe-books.adapter.js';
import { type CallStripe, type Lane, StripeConnection } from './stripe/stripe-connection.js';
import { readWebhook } from './stripe/stripe-events.js';
import { StripeAdapter } from './stripe/stripe.adapter.js';

/** The configured Stripe accounts, by name. */
@Injectable()
export class Providers implements OnApplicationShutdown {
  private readonly httpClient: SingleAttemptHttpClient;
  private readonly connections: Map<string, StripeConnection>;

  constructor(
    private readonly settings: Settings,
    private readonly pins: AccountPins,
    clock: Clock,
    registry: Registry,
  ) {
    this.httpClient = new SingleAttemptHttpClient(
      settings.stripeApiBase,
      settings.stripeDeadlineMs,
    );
    const parts = {
      httpClient: this.httpClient,
      pace: new BackgroundPace(settings.stripeBackgroundRps),
      pins,
      clock,
      durations: new Histogram({
        name: 'payonce_stripe_call_seconds',
        help: 'How long each call to Stripe took',
        labelNames: ['call'] as const,
        buckets: [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20],
        registers: [registry],
      }),
      outcomes: new Counter({
        name: 'payonce_stripe_calls_total',
        help: 'Calls to Stripe by outcome: ok, refused, not_run or unknown',
        labelNames: ['call', 'outcome'] as const,
        registers: [registry],
      }),
    };
    this.connections = new Map(
      settings.accounts.map((account) => [account.name, new StripeConnection(account, parts)]),
    );
  }

  get accounts(): string[] {
    return [...this.connections.keys()];
  }

  payments(account: string, lane: Lane): PaymentProvider {
    return new StripeAdapter(this.caller(account, lane));
  }

  books(account: string): BooksProvider {
    return new StripeBooksAdapter(this.caller(account, 'background'));
  }

  /** Throws if a key was swapped for another account's. Stripe being down does not stop a start. */
  async refuseSwappedKeys(): Promise<void> {
    for (const [name, connection] of this.connections) {
      if (!(await this.pins.get(name))) continue;
      await connection.verify().catch((error: unknown) => {
        if (error instanceof WrongAccountError) throw error;
      });
    }
  }

  /** Gives `undefined` for a genuine event that is not about this account's payments. */
  readWebhook(accountName: string, body: Buffer, signature: string): Notice | undefined {
    const account = this.settings.accounts.find(({ name }) => name === accountName);
    if (!account) throw new CodedError('not_found', 'There is no such account');
    if (account.webhookSecrets.length === 0) {
      throw new CodedError('webhooks_not_configured', 'The signature cannot be checked');
    }
    const notice = readWebhook(body, signature, account.webhookSecrets);
    return notice?.livemode === isLiveKey(account.secretKey) ? notice : undefined;
  }

  onApplicationShutdown(): Promise<void> {
    return this.httpClient.close();
  }

  private caller(account: string, lane: Lane): CallStripe {
    return (
      this.connections.get(account)?.on(lane) ??
      (() => Promise.resolve(notRun(`${secretKeyVariable(account)} is not set`)))
    );
  }
}
