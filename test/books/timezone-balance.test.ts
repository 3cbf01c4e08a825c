import { expect, test } from 'vitest';
import { TimezoneChange } from '../../libs/books/src/periods/timezone-change.js';
import { Books, DAY, startBooks } from './books.js';
import { close, endedMarch } from './closing.js';

const LONG_AGO = '2024-03-01T10:00:00Z';

/** Changes the zone as the command does, and gives finance a replica that has just started. */
async function inZone({ system }: Books, zone: string) {
  system.service = await system.replica('api', { BUSINESS_TIMEZONE: undefined });
  await system.get(TimezoneChange).to(zone);
  return new Books(system, await system.apiFor({ role: 'finance', name: 'Ada' }));
}

test("after a change of zone, the first month still opens with Stripe's balance", async () => {
  const before = await startBooks();
  before.stripe.charges.create({ amount: 5000, at: LONG_AGO });
  await before.pay({ amount: 10000 });
  before.goTo('2026-04-03T03:00:00Z');
  await before.run('2026-02-27', '2026-04-02');
  const books = await inZone(before, 'Europe/Paris');

  const { status, body } = await close(books, '2026-03');

  expect(status).toBe(200);
  expect([body.opening_source, body.balances[0].opening, body.verdict.status]).toEqual([
    'provider',
    4825,
    'clean',
  ]);
});

test('a change of zone does not swallow a gap that no run has seen yet', async () => {
  const before = await startBooks();
  const old = before.stripe.charges.create({ amount: 5000, at: LONG_AGO });
  await before.pay({ amount: 10000 });
  before.goTo('2026-03-11T03:00:00Z');
  await before.run('2026-03-01', DAY);
  before.stripe.books.erase({ id: old.balance_transaction as string });
  const books = await inZone(before, 'Europe/Paris');

  expect((await books.run('2026-03-01', DAY)).differences).toEqual({ balance: 1 });
});

test('an accepted gap does not come back after a change of zone', async () => {
  const before = await startBooks();
  const old = before.stripe.charges.create({ amount: 5000, at: LONG_AGO });
  await before.pay({ amount: 10000 });
  before.goTo('2026-03-11T03:00:00Z');
  await before.run('2026-03-01', DAY);
  before.stripe.books.erase({ id: old.balance_transaction as string });
  await before.run();
  await before.accept((await before.exceptions())[0].id);
  const books = await inZone(before, 'Europe/Paris');
  expect((await books.run('2026-03-01', DAY)).differences).toEqual({});
  books.goTo('2026-03-12T03:00:00Z');

  expect((await books.run('2026-03-01', '2026-03-11')).differences).toEqual({});
});

test('a row that the first closed opening holds is not booked again after a change of zone', async () => {
  const before = await endedMarch(({ stripe }) =>
    stripe.charges.create({ amount: 5000, at: '2026-02-28T23:30:00Z' }),
  );
  await close(before, '2026-03');
  const books = await inZone(before, 'Europe/Paris');
  books.goTo('2026-04-03T03:00:00Z');

  const run = await books.run('2026-03-01', '2026-04-02');

  expect([run.differences, (await books.get('periods/2026-04')).balances[0].closing]).toEqual([
    {},
    books.balanceAtStripe(),
  ]);
});
