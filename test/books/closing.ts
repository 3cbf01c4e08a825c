import { type Books, startBooks } from './books.js';

/** March has ended and been run. It has one payment of ours, and what `during` adds. */
export async function endedMarch(during?: (books: Books) => unknown) {
  const books = await startBooks();
  await books.pay({ amount: 10000 });
  await during?.(books);
  books.goTo('2026-04-02T00:00:00Z');
  await books.run('2026-03-01', '2026-03-31');
  return books;
}

export const close = (books: Books, month: string, body: object = {}) =>
  books.post(`periods/${month}/close`, body);
