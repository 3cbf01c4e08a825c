import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND_MS } from '#core';

// Stripe counts requests by the second, so a limit that was hit has cleared after this.
const GIVE_WAY_MS = 1.5 * SECOND_MS;
// Between pauses, so that settling goes on even while shoppers keep hitting the limit.
const SHORTEST_RUN_MS = 0.25 * SECOND_MS;

/** Spaces out background calls, so that the account's rate limit is left for shoppers. */
export class BackgroundPace {
  private nextTurnMs = 0;
  private pausedUntilMs = -Infinity;

  constructor(private readonly callsPerSecond: number) {}

  async turn(): Promise<void> {
    do {
      const nowMs = performance.now();
      const turnMs = Math.max(nowMs, this.nextTurnMs, this.pausedUntilMs);
      this.nextTurnMs = turnMs + SECOND_MS / this.callsPerSecond;
      if (turnMs - nowMs >= 1) await sleep(turnMs - nowMs);
    } while (performance.now() + 1 < this.pausedUntilMs);
  }

  giveWay(): void {
    const nowMs = performance.now();
    if (nowMs >= this.pausedUntilMs + SHORTEST_RUN_MS) this.pausedUntilMs = nowMs + GIVE_WAY_MS;
  }
}
