import { expect, test } from 'vitest';
import { EXCEPTION_KINDS } from '#books';
import { type Books, startBooks } from '../books/books.js';
import { chargeTwice, copyException } from './findings.js';

const METRICS_TOKEN = 'a-token-for-metrics';

async function scrape({ system }: Books) {
  const { text } = await system.api.as(METRICS_TOKEN).get('/metrics');
  const samples = text.matchAll(/^(payonce_\S+) (\S+)$/gm);
  return Object.fromEntries([...samples].map(([, name, value]) => [name, Number(value)]));
}

const open = (kind: string) => `payonce_open_exceptions{account="default",kind="${kind}"}`;
const LATE = 'payonce_late_reports{account="default"}';

test('every kind reads zero, a duplicate charge moves its own, and accepting moves it back', async () => {
  const books = await startBooks({ METRICS_TOKEN });
  const zeros = Object.fromEntries(EXCEPTION_KINDS.map((kind) => [open(kind), 0]));
  expect(await scrape(books)).toMatchObject(zeros);

  await chargeTwice(books);
  await books.run();
  expect(await scrape(books)).toMatchObject({ ...zeros, [open('duplicate')]: 1 });

  const [{ id }] = await books.exceptions();
  await books.post(`exceptions/${id}/accept`, { reason: 'Refunded' });
  expect(await scrape(books)).toMatchObject(zeros);
});

test('a payout that bounced is counted', async () => {
  const books = await startBooks({ METRICS_TOKEN });
  await books.pay({ amount: 10000 });
  books.goTo('2026-03-13T10:00:00Z');
  const { id } = books.stripe.payouts.automatic({});
  expect(await scrape(books)).toMatchObject({ 'payonce_failed_payouts{account="default"}': 0 });

  books.stripe.payouts.fail({ id });
  await books.run('2026-03-10', '2026-03-13');

  expect(await scrape(books)).toMatchObject({ 'payonce_failed_payouts{account="default"}': 1 });
});

test('a first report that never came is late, and so is a day that later ones have passed by', async () => {
  const books = await startBooks({ METRICS_TOKEN });
  await books.pay();
  books.goTo('2026-03-11T02:59:00Z');
  expect((await scrape(books))[LATE]).toBe(0);

  books.goTo('2026-03-12T03:01:00Z');
  expect((await scrape(books))[LATE]).toBe(2);
  await books.run('2026-03-11');
  expect((await scrape(books))[LATE]).toBe(1);
  await books.run('2026-03-10');
  expect((await scrape(books))[LATE]).toBe(0);
});

test('a scrape counts every one of 2,000 open exceptions', async () => {
  const books = await startBooks({ METRICS_TOKEN });
  await chargeTwice(books);
  books.goTo('2026-03-11T04:00:00Z');
  await books.run();
  await copyException(books, 2_000);

  expect(await scrape(books)).toMatchObject({
    [open('duplicate')]: 2_001,
    [LATE]: 0,
    payonce_database_up: 1,
  });
});
