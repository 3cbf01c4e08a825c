import { setTimeout as sleep } from 'node:timers/promises';
import { after, backoffMs, HOUR_MS, MINUTE_MS, SECOND_MS } from '#core';
import { UNLEASED } from '#db';
import type { OperationResponse, Operation, Progress } from '#operations';
import { BACKGROUND, type Outcome, type Priority, REQUEST, type ProviderError } from '#providers';
import type { Actor, HistoryNote } from '../lifecycle/history.entity.js';

// Gentle growth keeps the next look close behind Stripe's recovery.
const RETRY = { firstMs: 100, factor: 1.5, capMs: 30 * SECOND_MS };
// After some hours of failing, a quick retry is no longer worth a read.
const LONG_RETRY = { ...RETRY, capMs: 10 * MINUTE_MS };
const LONG_RETRY_AFTER_ATTEMPTS = 200;
// While a client waits, it should hear of Stripe's recovery within this time.
const CLIENT_RETRY = { ...RETRY, capMs: SECOND_MS };
// A call waits at least this long for its turn, however soon its client has to be answered.
const SHORTEST_TURN_WAIT_MS = 5 * SECOND_MS;
const SHORTEST_REST_MS = 5 * SECOND_MS;
const LONGEST_REST_MS = 6 * HOUR_MS;
// A run with no lease that dies half way leaves the rest to the reconciler after this long.
const HANDOVER_MS = 5 * SECOND_MS;

/** What follows a call that settled nothing. */
export interface Backoff {
  error: ProviderError;
  progress: Progress;
  /** Set if this run makes the next attempt. Otherwise the queue does. */
  retryInMs?: number;
}

/** One actor's turn at advancing a payment or a refund, and what it leaves in the queue. */
export class Run {
  /** The answer that this run itself stored for its operation. */
  answer: OperationResponse | undefined;
  private attempts: number;
  private holdsLease: boolean;

  /** Until `retryUntilMs` a client is waiting, so the run retries by itself and not by the queue. */
  constructor(
    readonly actor: Actor,
    readonly operation?: Operation,
    private readonly retryUntilMs = 0,
  ) {
    this.attempts = operation?.attempts ?? 1;
    this.holdsLease = operation !== undefined;
  }

  /** When this run stops waiting for a turn or a check. Only a request has to. */
  get giveUpAtMs(): number | undefined {
    return this.actor === 'request' ? this.turnDeadlineMs() : undefined;
  }

  /** Payments wait for a recovery, so it is not background work. */
  get priority(): Priority {
    if (this.actor === 'request') return { lane: 'request', giveUpAtMs: this.giveUpAtMs };
    return this.actor === 'recovery' ? REQUEST : BACKGROUND;
  }

  /** For a pending payment inside its charge window: the oldest goes first. */
  chargePriority(createdAt: Date): Priority {
    const [place, isRetry] = [createdAt.getTime(), this.attempts > 1];
    return { lane: 'charge', place, isRetry, giveUpAtMs: this.turnDeadlineMs() };
  }

  note(step: string, outcome?: Outcome<unknown>, detail?: string): HistoryNote {
    return {
      operationId: this.operation?.id ?? null,
      actor: this.actor,
      step,
      result: outcome?.kind ?? 'ok',
      detail: (outcome && outcome.kind !== 'ok' ? outcome.reason : detail) ?? null,
      providerRequestId: outcome?.requestId ?? null,
    };
  }

  /** Another actor has committed, and may have rescheduled the operation. */
  overtaken(): void {
    this.holdsLease = false;
  }

  goingOn(now: Date): Progress {
    return this.holdsLease ? {} : { dueAt: after(now, HANDOVER_MS) };
  }

  backoff(error: ProviderError, now: Date): Backoff {
    const lastError = error.reason;
    const retryInMs = backoffMs(this.attempts, CLIENT_RETRY);
    if (Date.now() + retryInMs < this.retryUntilMs) {
      const progress = { ...this.goingOn(now), attempts: ++this.attempts, lastError };
      return { error, progress, retryInMs };
    }
    const policy = this.attempts > LONG_RETRY_AFTER_ATTEMPTS ? LONG_RETRY : RETRY;
    const dueAt = after(now, backoffMs(this.attempts, policy));
    return { error, progress: { dueAt, ...UNLEASED, lastError } };
  }

  private turnDeadlineMs(): number {
    return Math.max(this.retryUntilMs, Date.now() + SHORTEST_TURN_WAIT_MS);
  }
}

/** Gives false at once if the next attempt is the queue's. */
export async function waitOut({ retryInMs }: Backoff): Promise<boolean> {
  if (retryInMs === undefined) return false;
  await sleep(retryInMs);
  return true;
}

/**
 * For a row that waits on a shopper, a bank or a merchant. Events bring the news sooner; these
 * looks, each as far off as the row is old, are the net beneath them.
 */
export function resting(
  createdAt: Date,
  now: Date,
  { shortestMs = SHORTEST_REST_MS, latest }: { shortestMs?: number; latest?: Date } = {},
): Progress {
  const ageMs = now.getTime() - createdAt.getTime();
  const dueAt = after(now, Math.min(Math.max(ageMs, shortestMs), LONGEST_REST_MS));
  return {
    dueAt: latest && latest < dueAt ? latest : dueAt,
    ...UNLEASED,
    attempts: 0,
    lastError: null,
  };
}
