import { SECOND_MS } from '#core';
import { DatabaseUnavailableError } from '../connection/database-errors.js';
import { countFitting } from '../connection/packets.js';

/** A queued item, with the functions that settle its caller's promise. */
export interface Waiting<Item, Result> {
  item: Item;
  sinceMs: number;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

// Large enough to spread one disk flush over many requests, small enough to stay a short transaction.
const MAX_GROUP_SIZE = 128;
// Sending one group at a time makes the largest groups. A group this slow is waiting on a lock, so
// the next may start beside it, up to a limit that leaves connections free for other queries.
const SLOW_GROUP_MS = 100;
const MAX_GROUPS_IN_FLIGHT = 4;
// Behind a database that hangs, the queue would otherwise grow for as long as requests keep coming.
const MAX_WAIT_MS = 8 * SECOND_MS;

/**
 * Lets concurrent callers share one round trip. Nothing waits on a timer: a lone item goes at
 * once, and groups form only from what arrives while the database is busy.
 */
export class Batcher<Item, Result> {
  private readonly queue: Waiting<Item, Result>[] = [];
  private inFlight = 0;
  private slow = 0;
  private scheduled = false;

  /**
   * `send` settles each item's promise; if it throws, those not yet settled get the error.
   * `bytesOf` is the most that an item adds to the SQL.
   */
  constructor(
    private readonly send: (group: Waiting<Item, Result>[]) => Promise<void>,
    private readonly bytesOf: (item: Item) => number,
  ) {}

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.queue.push({ item, sinceMs: performance.now(), resolve, reject });
      this.schedule();
    });
  }

  private schedule(): void {
    const isFree = this.inFlight === this.slow && this.inFlight < MAX_GROUPS_IN_FLIGHT;
    if (this.scheduled || this.queue.length === 0 || !isFree) return;
    this.scheduled = true;
    setImmediate(() => void this.flush());
  }

  private dropOverdue(): void {
    const oldestMs = performance.now() - MAX_WAIT_MS;
    const firstInTime = this.queue.findIndex(({ sinceMs }) => sinceMs >= oldestMs);
    for (const { reject } of this.queue.splice(0, firstInTime < 0 ? Infinity : firstInTime)) {
      reject(new DatabaseUnavailableError(new Error('queued for too long')));
    }
  }

  private async flush(): Promise<void> {
    this.scheduled = false;
    this.dropOverdue();
    const count = countFitting(this.queue.slice(0, MAX_GROUP_SIZE), ({ item }) =>
      this.bytesOf(item),
    );
    const group = this.queue.splice(0, count);
    if (group.length === 0) return;
    let isSlow = false;
    const timer = setTimeout(() => {
      isSlow = true;
      this.slow++;
      this.schedule();
    }, SLOW_GROUP_MS);
    this.inFlight++;
    try {
      await this.send(group);
    } catch (error) {
      for (const { reject } of group) reject(error);
    } finally {
      clearTimeout(timer);
      if (isSlow) this.slow--;
      this.inFlight--;
      this.schedule();
    }
  }
}

/** Groups look-ups by key into one query. `keyOf` must give back the key that found the row. */
export function groupedLookup<Key, Row>(
  select: (keys: Key[]) => Promise<Row[]>,
  keyOf: (found: Key | Row) => string,
): (key: Key) => Promise<Row | undefined> {
  // A character takes three bytes at most, escaped or not, and the key's parts need their quotes.
  const bytesOf = (key: Key): number => 3 * keyOf(key).length + 16;
  const batcher = new Batcher<Key, Row | undefined>(async (group) => {
    const rows = await select(group.map(({ item }) => item));
    const found = new Map(rows.map((row) => [keyOf(row), row]));
    for (const { item, resolve } of group) resolve(found.get(keyOf(item)));
  }, bytesOf);
  return (key) => batcher.add(key);
}
