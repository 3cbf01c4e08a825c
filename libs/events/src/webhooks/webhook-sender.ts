import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { Injectable } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import { Webhook } from 'standardwebhooks';
import { Agent, request } from 'undici';
import { messageOf, SECOND_MS, Settings } from '#core';
import type { EventView } from '../event.view.js';
import type { Endpoint } from './endpoint.entity.js';

/** A reply is read only so that its connection can be used again. A longer one is hung up on. */
const MAX_REPLY_BYTES = 64 * 1024;
const MAX_REASON_LENGTH = 300;

/** Makes single, signed attempts. It follows no redirect. */
@Injectable()
export class WebhookSender {
  private readonly deadlineMs: number;
  private readonly agent: Agent;
  private readonly attempts: Counter<'result'>;

  constructor(settings: Settings, registry: Registry) {
    this.deadlineMs = settings.webhookDeadlineMs;
    // undici heeds a request's signal only once it is connected.
    const connect = { timeout: this.deadlineMs, lookup: sharedLookup(), autoSelectFamily: true };
    this.agent = new Agent({ connect });
    this.attempts = new Counter({
      name: 'payonce_webhook_attempts_total',
      help: "Attempts to deliver an event to a merchant's endpoint",
      labelNames: ['result'],
      registers: [registry],
    });
  }

  /** Gives the reason why the endpoint did not take the event, or null if it did. */
  async send(endpoint: Endpoint, event: EventView): Promise<string | null> {
    const deadline = new AbortController();
    const giveUp = (): void =>
      deadline.abort(new Error(`No answer within ${this.deadlineMs / SECOND_MS} s`));
    const timer = setTimeout(giveUp, this.deadlineMs);
    const reason = await this.post(endpoint, event, deadline.signal).then(refusalOf, faultOf);
    clearTimeout(timer);
    this.attempts.inc({ result: reason === null ? 'delivered' : 'failed' });
    return reason;
  }

  /** Attempts that are still in flight fail. */
  close(): Promise<void> {
    return this.agent.destroy(new Error('Cut short by a shutdown'));
  }

  private async post(endpoint: Endpoint, event: EventView, signal: AbortSignal): Promise<number> {
    const body = Buffer.from(JSON.stringify(event));
    // The real time, not the service's clock: the receiver compares it with its own.
    const sentAt = new Date();
    const reply = await request(endpoint.url, {
      dispatcher: this.agent,
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'user-agent': 'payonce',
        'webhook-id': event.id,
        'webhook-timestamp': String(Math.floor(sentAt.getTime() / SECOND_MS)),
        'webhook-signature': new Webhook(endpoint.secret).sign(event.id, sentAt, body),
      },
      body,
      signal,
    });
    await reply.body.dump({ limit: MAX_REPLY_BYTES });
    return reply.statusCode;
  }
}

function refusalOf(status: number): string | null {
  if (status >= 200 && status < 300) return null;
  return status < 400 ? `HTTP ${status}: redirects are not followed` : `HTTP ${status}`;
}

function faultOf(error: unknown): string {
  // A host with several addresses fails with one error for each, and no message of its own.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  return messageOf(cause).slice(0, MAX_REASON_LENGTH);
}

/** One look-up at a time for a host: they share a few threads, which a dead name server would fill. */
function sharedLookup(): LookupFunction {
  const running = new Map<string, Promise<LookupAddress[]>>();
  return (host, options, answer) => {
    const addresses =
      running.get(host) ??
      lookup(host, { ...options, all: true }).finally(() => running.delete(host));
    running.set(host, addresses);
    addresses.then(
      (found) => answer(null, found),
      (error: NodeJS.ErrnoException) => answer(error, []),
    );
  };
}
