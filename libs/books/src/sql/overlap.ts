import { setImmediate } from 'node:timers/promises';

/**
 * Gives the result of `read` for each item, in order. It begins the next read before it gives one, so
 * the database works while the caller does. A caller that stops after the first has paid for no more.
 */
export async function* readAhead<Item, Result>(
  items: AsyncIterable<Item>,
  read: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const reads: Promise<Result>[] = [];
  let isFirst = true;
  try {
    for await (const item of items) {
      const next = read(item);
      // Its failure is thrown when its turn comes.
      next.catch(() => undefined);
      reads.push(next);
      // The statement must be sent before the caller keeps the process busy.
      await setImmediate();
      yield* reads.splice(0, isFirst ? 1 : reads.length - 1);
      isFirst = false;
    }
    yield* reads.splice(0);
  } finally {
    await Promise.allSettled(reads);
  }
}

/** Calls `write` for each item, one at a time, and has the next item made meanwhile. */
export async function writeBehind<Item>(
  items: AsyncIterable<Item>,
  write: (item: Item) => Promise<void>,
): Promise<void> {
  let writing = Promise.resolve();
  try {
    for await (const item of items) {
      await writing;
      writing = write(item);
      // The next `await writing` throws its failure.
      writing.catch(() => undefined);
    }
  } finally {
    await writing;
  }
}
