import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { Agent, request } from 'undici';
import { messageOf, SECOND_MS } from '#core';

/** A reply is read only so that its connection can be used again. A longer one is hung up on. */
const MAX_REPLY_BYTES = 64 * 1024;
const MAX_REASON_LENGTH = 300;

/** Why a POST failed. */
export interface PostFailure {
  reason: string;
  /** A network error's code. Unlike its reason, it names no host. */
  code?: string;
  /** From a `Retry-After` in seconds. */
  retryAfterMs?: number;
}

/** Makes single attempts, each within a deadline. It follows no redirect. */
export class JsonPoster {
  private readonly agent: Agent;

  constructor(private readonly deadlineMs: number) {
    // undici heeds a request's signal only once it is connected.
    const connect = { timeout: deadlineMs, lookup: sharedLookup(), autoSelectFamily: true };
    this.agent = new Agent({ connect });
  }

  /** Gives null for a 2xx response. */
  async post(
    url: string,
    body: Buffer,
    headers: Record<string, string> = {},
  ): Promise<PostFailure | null> {
    const deadline = new AbortController();
    const giveUp = (): void =>
      deadline.abort(new Error(`No answer within ${this.deadlineMs / SECOND_MS} s`));
    const timer = setTimeout(giveUp, this.deadlineMs);
    try {
      const reply = await request(url, {
        dispatcher: this.agent,
        method: 'POST',
        headers: { 'content-type': 'application/json', 'user-agent': 'payonce', ...headers },
        body,
        signal: deadline.signal,
      });
      await reply.body.dump({ limit: MAX_REPLY_BYTES });
      return statusFailure(reply.statusCode, Number(reply.headers['retry-after']));
    } catch (error) {
      return networkFailure(error);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Attempts that are still in flight fail. */
  close(): Promise<void> {
    return this.agent.destroy(new Error('Cut short by a shutdown'));
  }
}

function statusFailure(status: number, retryAfterSeconds: number): PostFailure | null {
  if (status >= 200 && status < 300) return null;
  return {
    reason: status < 400 ? `HTTP ${status}: redirects are not followed` : `HTTP ${status}`,
    retryAfterMs: retryAfterSeconds > 0 ? retryAfterSeconds * SECOND_MS : undefined,
  };
}

function networkFailure(error: unknown): PostFailure {
  // A host with several addresses fails with one error for each, and no message of its own.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const { code } = cause as NodeJS.ErrnoException;
  return { reason: messageOf(cause).slice(0, MAX_REASON_LENGTH), code };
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
