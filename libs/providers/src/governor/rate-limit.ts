import { SECOND_MS } from '#core';
import { MovingRate } from './moving-rate.js';

// Stripe's lowest documented limit, so one stray 429 does not slow a quiet account to a crawl.
const LOWEST_FIRST_GUESS = 25;
const LOWEST_RATE = 2;
// Turns that were missed because the event loop was busy can be made up for this long.
const CATCH_UP_MS = 250;
// Each paced call raises the rate by this and each 429 lowers it by one, so this share is refused.
const PROBE = 0.015;
// When the 429s stop, as when another replica has finished, the rate climbs ever faster.
const QUIET = {
  calls: 60,
  shortestMs: 2 * SECOND_MS,
  longestMs: 5 * SECOND_MS,
  steepestProbe: 0.5,
};
// A busy process hears of many 429s at once. They cannot take the rate far below what was served.
const SERVED = { overMs: 3 * SECOND_MS, share: 0.9 };
// A pace that still holds calls up is kept, or they would all leave together.
const FORGET_AFTER = { refusalMs: 12 * SECOND_MS, holdUpMs: 2 * SECOND_MS };
// A quiet account has had few calls served, and one stray 429 must not turn its payments away.
const LOWEST_SURE_RATE = 8;

/** Finds one of Stripe's limits from its 429s, and paces calls to it. With no 429 there is no pace. */
export class RateLimit {
  private rate = Infinity;
  private nextTurnMs = 0;
  private refusedAtMs = -Infinity;
  private heldUpAtMs = -Infinity;
  private readonly sent = new MovingRate(SECOND_MS);
  private readonly served = new MovingRate(SERVED.overMs);

  perSecond(nowMs: number): number {
    const isQuiet = nowMs - this.refusedAtMs > FORGET_AFTER.refusalMs;
    if (isQuiet && nowMs - this.heldUpAtMs > FORGET_AFTER.holdUpMs) this.rate = Infinity;
    return this.rate;
  }

  /** The rate that it is safe to make promises on. The pace itself may be a probe far above it. */
  surePerSecond(nowMs: number): number {
    const rate = this.perSecond(nowMs);
    if (rate === Infinity) return rate;
    return Math.min(rate, Math.max(this.served.perSecond(nowMs), LOWEST_SURE_RATE));
  }

  readyAtMs(nowMs: number): number {
    return this.perSecond(nowMs) === Infinity ? nowMs : this.nextTurnMs;
  }

  take(nowMs: number): void {
    this.sent.add(1, nowMs);
    this.served.add(1, nowMs);
    if (this.perSecond(nowMs) === Infinity) return;
    const isFullyUsed = this.nextTurnMs > nowMs - CATCH_UP_MS;
    this.nextTurnMs = Math.max(this.nextTurnMs, nowMs - CATCH_UP_MS) + SECOND_MS / this.rate;
    if (this.nextTurnMs > nowMs) this.heldUpAtMs = nowMs;
    if (isFullyUsed) this.rate += this.probe(nowMs);
  }

  refused(sentAtMs: number, nowMs: number): void {
    this.served.add(-1, sentAtMs);
    if (this.perSecond(nowMs) === Infinity) {
      this.rate = Math.max(LOWEST_FIRST_GUESS, this.sent.perSecond(nowMs));
    }
    const floor = Math.min(this.rate, SERVED.share * this.served.perSecond(nowMs));
    this.rate = Math.max(LOWEST_RATE, floor, this.rate - 1);
    this.nextTurnMs = Math.max(this.nextTurnMs, nowMs);
    this.refusedAtMs = nowMs;
  }

  private probe(nowMs: number): number {
    const usualGapMs = (QUIET.calls / this.rate) * SECOND_MS;
    const quietMs = Math.min(Math.max(usualGapMs, QUIET.shortestMs), QUIET.longestMs);
    const quietness = Math.max(1, (nowMs - this.refusedAtMs) / quietMs);
    return Math.min(PROBE * quietness ** 4, QUIET.steepestProbe);
  }
}
