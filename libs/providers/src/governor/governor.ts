import { getOrAdd, SECOND_MS } from '#core';
import { isRateLimited, type Outcome } from '../connector/outcome.js';
import type { Lane, Priority } from './priority.js';
import { RateLimit } from './rate-limit.js';
import { WaitingLine } from './waiting-line.js';

// Charges go first, but for these turns in every twenty: a long rush must not stop refunds or settling.
const TURNS_IN_A_ROUND = 20;
const RESERVED_TURNS: Partial<Record<number, Lane>> = {
  2: 'request',
  7: 'request',
  10: 'background',
  12: 'request',
  17: 'request',
};
const FAILURES_IN_AN_OUTAGE = 5;
// A create and a confirm. Declines, lost replies and the other lanes add to it.
const CALLS_PER_PAYMENT = { least: 2, most: 4, smoothing: 0.02 };

/** Shares out one account's calls in this process, at the rate that Stripe is found to allow. */
export class Governor {
  private readonly accountLimit = new RateLimit();
  private readonly endpointLimits = new Map<string, RateLimit>();
  private readonly lines = new Map<string, WaitingLine>();
  private timer: NodeJS.Timeout | undefined;
  private turns = 0;
  private nextBackgroundTurnMs = 0;
  private inFlight = 0;
  private failuresInARow = 0;
  private hasRecovered = false;
  /** The moving share of served calls that were creates. */
  private createShare = 1 / CALLS_PER_PAYMENT.least;

  /** `onLimited` hears of each charge that the rate limit holds up. */
  constructor(
    private readonly backgroundPerSecond: number,
    private readonly onLimited: (paymentsPerSecond: number) => void,
  ) {}

  /** Makes the call when its turn comes. Gives `undefined` if that was not in time. */
  async send<Value>(
    endpoint: string,
    priority: Priority,
    call: () => Promise<Outcome<Value>>,
  ): Promise<Outcome<Value> | undefined> {
    const isFree = this.timer === undefined && this.tryTake(this.lineOf(endpoint, priority));
    if (!isFree && !(await this.wait(endpoint, priority))) return undefined;
    const sentAtMs = performance.now();
    this.inFlight++;
    const outcome = await call().finally(() => this.inFlight--);
    this.learn(endpoint, outcome, sentAtMs);
    if (priority.lane === 'charge' && (!isFree || isRateLimited(outcome))) this.reportLimit();
    return outcome;
  }

  /** How many payments are worth having in hand: those at Stripe, and one second's more. */
  paymentsInHand(): number {
    const perSecond = this.paymentsPerSecond((limit) => limit.perSecond(performance.now()));
    return (
      this.inFlight + Math.min(perSecond, this.isFailing ? this.backgroundPerSecond : Infinity)
    );
  }

  /** Whether an outage has ended since this was last asked. */
  takeRecovery(): boolean {
    const { hasRecovered } = this;
    this.hasRecovered = false;
    return hasRecovered;
  }

  private get isFailing(): boolean {
    return this.failuresInARow >= FAILURES_IN_AN_OUTAGE;
  }

  private wait(endpoint: string, priority: Priority): Promise<boolean> {
    const { place = Date.now(), giveUpAtMs } = priority;
    const turn = this.lineOf(endpoint, priority).join(place, giveUpAtMs);
    this.serve();
    return turn;
  }

  /** Gives out every turn that is ready, and sets the timer for the next. */
  private serve(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (;;) {
      const reserved = RESERVED_TURNS[this.turns % TURNS_IN_A_ROUND];
      const waiting = [...this.lines.values()]
        .filter(({ length }) => length > 0)
        .sort((a, b) => rank(a, reserved) - rank(b, reserved) || a.firstPlace - b.firstPlace);
      if (waiting.length === 0) return;
      const nowMs = performance.now();
      const next = waiting.find((line) => this.tryTake(line, nowMs));
      if (!next) {
        const readyAtMs = Math.min(...waiting.map((line) => this.readyAtMs(line, nowMs)));
        this.timer = setTimeout(() => this.serve(), Math.ceil(readyAtMs - nowMs));
        return;
      }
      next.serveFirst();
    }
  }

  private tryTake(line: WaitingLine, nowMs = performance.now()): boolean {
    if (this.readyAtMs(line, nowMs) > nowMs) return false;
    this.accountLimit.take(nowMs);
    this.limitOf(line.endpoint).take(nowMs);
    if (this.keepsBackgroundPace(line)) {
      // From up to a timer's tick ago, or a pace above 1,000 a second could not be reached.
      const fromMs = Math.max(this.nextBackgroundTurnMs, nowMs - 2);
      this.nextBackgroundTurnMs = fromMs + SECOND_MS / this.backgroundPerSecond;
    }
    this.turns++;
    return true;
  }

  private readyAtMs(line: WaitingLine, nowMs: number): number {
    if (line.endpoint === 'create' && this.areConfirmsBehind(nowMs)) return Infinity;
    return Math.max(
      this.accountLimit.readyAtMs(nowMs),
      this.limitOf(line.endpoint).readyAtMs(nowMs),
      this.keepsBackgroundPace(line) ? this.nextBackgroundTurnMs : 0,
    );
  }

  /** Creates have a limit of their own, and could otherwise run ever further ahead. */
  private areConfirmsBehind(nowMs: number): boolean {
    const waiting = this.lineOf('confirm', { lane: 'charge' }).length;
    return waiting > this.limitOf('confirm').perSecond(nowMs) / 2;
  }

  private keepsBackgroundPace({ lane, isRetry }: WaitingLine): boolean {
    return lane === 'background' || (isRetry && this.isFailing);
  }

  private learn(endpoint: string, outcome: Outcome<unknown>, sentAtMs: number): void {
    if (isRateLimited(outcome)) {
      const limit = outcome.rateLimit === 'endpoint' ? this.limitOf(endpoint) : this.accountLimit;
      limit.refused(sentAtMs, performance.now());
    } else if (outcome.kind === 'ok' || outcome.kind === 'refused') {
      this.hasRecovered ||= this.isFailing;
      this.failuresInARow = 0;
      const isCreate = Number(endpoint === 'create');
      this.createShare += (isCreate - this.createShare) * CALLS_PER_PAYMENT.smoothing;
    } else this.failuresInARow++;
  }

  private reportLimit(): void {
    const perSecond = this.paymentsPerSecond((limit) => limit.surePerSecond(performance.now()));
    if (perSecond < Infinity) this.onLimited(perSecond);
  }

  private paymentsPerSecond(rateOf: (limit: RateLimit) => number): number {
    const { least, most } = CALLS_PER_PAYMENT;
    const callsPerPayment = Math.min(Math.max(1 / this.createShare, least), most);
    return Math.min(
      rateOf(this.accountLimit) / callsPerPayment,
      rateOf(this.limitOf('create')),
      rateOf(this.limitOf('confirm')),
    );
  }

  private limitOf(endpoint: string): RateLimit {
    return getOrAdd(this.endpointLimits, endpoint, () => new RateLimit());
  }

  private lineOf(endpoint: string, { lane, isRetry = false }: Priority): WaitingLine {
    const name = `${lane} ${endpoint} ${isRetry}`;
    return getOrAdd(this.lines, name, () => new WaitingLine(lane, endpoint, isRetry));
  }
}

/** Payments that have an intent are finished before new ones are begun. */
function rank({ lane, endpoint }: WaitingLine, reserved: Lane | undefined): number {
  if (lane === reserved) return 0;
  if (lane === 'charge') return endpoint === 'create' ? 2 : 1;
  return lane === 'request' ? 3 : 4;
}
