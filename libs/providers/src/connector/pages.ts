import { type Outcome, valueOf } from './outcome.js';
import type { Listing } from './objects.js';

type List<Item> = (cursor?: string) => Promise<Outcome<Listing<Item>>>;

/** Every page of a listing. Throws if one cannot be had, so a partial list never looks whole. */
export async function* eachPage<Item>(list: List<Item>, triesPerPage = 1): AsyncGenerator<Item[]> {
  let cursor: string | undefined;
  do {
    let page = await list(cursor);
    for (let tries = 1; page.kind !== 'ok' && tries < triesPerPage; tries++)
      page = await list(cursor);
    const { items, next } = valueOf(page);
    yield items;
    cursor = next ?? undefined;
  } while (cursor);
}

/** A whole listing as one outcome, for lists that are known to be short. */
export async function allPages<Item>(list: List<Item>, cursor?: string): Promise<Outcome<Item[]>> {
  const page = await list(cursor);
  if (page.kind !== 'ok') return page;
  const { items, next } = page.value;
  if (next === null) return { ...page, value: items };
  const rest = await allPages(list, next);
  return rest.kind === 'ok' ? { ...rest, value: [...items, ...rest.value] } : rest;
}
