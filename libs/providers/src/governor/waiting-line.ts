import type { Lane } from './priority.js';

interface Waiter {
  place: number;
  timer?: NodeJS.Timeout;
  resolve: (hasTurn: boolean) => void;
}

/** Calls of one kind that wait for a turn, lowest place first. */
export class WaitingLine {
  private readonly waiters: Waiter[] = [];

  constructor(
    readonly lane: Lane,
    readonly endpoint: string,
    readonly isRetry: boolean,
  ) {}

  get length(): number {
    return this.waiters.length;
  }

  /** Infinity when nobody waits. */
  get firstPlace(): number {
    return this.waiters[0]?.place ?? Infinity;
  }

  /** Gives false if `giveUpAtMs` comes first. */
  join(place: number, giveUpAtMs: number | undefined): Promise<boolean> {
    return new Promise((resolve) => {
      const waiter: Waiter = { place, resolve };
      this.waiters.splice(this.waiters.findLastIndex((one) => one.place <= place) + 1, 0, waiter);
      if (giveUpAtMs === undefined) return;
      waiter.timer = setTimeout(() => {
        this.waiters.splice(this.waiters.indexOf(waiter), 1);
        resolve(false);
      }, giveUpAtMs - Date.now());
    });
  }

  serveFirst(): void {
    const waiter = this.waiters.shift();
    clearTimeout(waiter?.timer);
    waiter?.resolve(true);
  }
}
