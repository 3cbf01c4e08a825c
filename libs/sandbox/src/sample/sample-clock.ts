import { Clock } from '#core';

/** Runs at the real pace from wherever it was last set, and never ahead of the real time. */
export class SampleClock extends Clock {
  private behindMs = 0;

  override now(): Date {
    return new Date(Date.now() - this.behindMs);
  }

  set(timeMs: number): void {
    this.behindMs = Math.max(0, Date.now() - timeMs);
  }

  skip(ms: number): void {
    this.set(this.now().getTime() + ms);
  }
}
