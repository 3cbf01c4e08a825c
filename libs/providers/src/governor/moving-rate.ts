import { SECOND_MS } from '#core';

/** Events a second, as an exponential moving average over about `overMs`. */
export class MovingRate {
  private rate = 0;
  private latestMs = 0;

  constructor(private readonly overMs: number) {}

  /** A negative count takes back events that were added at that time. */
  add(count: number, atMs: number): void {
    const latestMs = Math.max(this.latestMs, atMs);
    const weight = (SECOND_MS / this.overMs) * this.decay(latestMs - atMs);
    this.rate = this.perSecond(latestMs) + count * weight;
    this.latestMs = latestMs;
  }

  perSecond(nowMs: number): number {
    return this.rate * this.decay(nowMs - this.latestMs);
  }

  private decay(ageMs: number): number {
    return Math.exp(-ageMs / this.overMs);
  }
}
