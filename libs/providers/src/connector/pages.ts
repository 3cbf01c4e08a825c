import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs } from '#core';
import { type Outcome, valueOf } from './outcome.js';
import type { Listing } from './objects.js';

type List<Item> = (cursor?: string) => Promise<Outcome<Listing<Item>>>;

// A long listing must outlast a stray fault: most callers would start again from its first page.
const MAX_TRIES = 3;
const RETRY_BACKOFF = { firstMs: 100, factor: 4, capMs: 2_000 };

/** Repeats a read that got no answer, and gives its last outcome. */
export async function retried<Value>(read: () => Promise<Outcome<Value>>): Promise<Outcome<Value>> {
  for (let tries = 1; ; tries++) {
    const outcome = await read();
    if (outcome.kind === 'ok' || outcome.kind === 'refused' || tries === MAX_TRIES) return outcome;
    await sleep(backoffMs(tries, RETRY_BACKOFF));
  }
}

/** As `retried`, but throws a `ProviderException` if the read is refused or keeps failing. */
export async function withRetries<Value>(read: () => Promise<Outcome<Value>>): Promise<Value> {
  return valueOf(await retried(read));
}

/** Every page from `cursor` on. Throws if one cannot be had, so a partial list never looks whole. */
export async function* eachPage<Item>(
  list: List<Item>,
  cursor?: string,
): AsyncGenerator<Listing<Item>> {
  do {
    const page = await withRetries(() => list(cursor));
    yield page;
    cursor = page.next ?? undefined;
  } while (cursor);
}

/** A short listing as one outcome, with no retries: for an operation, which schedules its own. */
export async function allPages<Item>(list: List<Item>, cursor?: string): Promise<Outcome<Item[]>> {
  const page = await list(cursor);
  if (page.kind !== 'ok') return page;
  const { items, next } = page.value;
  if (next === null) return { ...page, value: items };
  const rest = await allPages(list, next);
  return rest.kind === 'ok' ? { ...rest, value: [...items, ...rest.value] } : rest;
}
