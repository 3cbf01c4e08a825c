import { expect, test } from 'vitest';
import { startBooks } from './books.js';

test('an accepted debit that turns into a credit is raised again', async () => {
  const books = await startBooks();
  const { id } = books.stripe.books.adjust({ amount: -5_000_000, reportingCategory: 'transfer' });
  books.goTo('2026-03-11T03:00:00Z');
  await books.run();
  await books.accept((await books.exceptions())[0].id, { book: 'fees' });
  books.stripe.books.tamper({ id, changes: { amount: 5_000_000 } });

  expect((await books.run()).status).toBe('differences');
});

test('an accepted row that Stripe drops is raised', async () => {
  const books = await startBooks();
  const { id } = books.stripe.books.adjust({ amount: -5_000_000, reportingCategory: 'transfer' });
  books.goTo('2026-03-11T03:00:00Z');
  await books.run();
  await books.accept((await books.exceptions())[0].id);
  books.stripe.books.erase({ id });

  expect((await books.run()).status).toBe('differences');
});

test("a row that leaves its rule's category leaves its rule's book", async () => {
  const books = await startBooks();
  const terms = { category: 'transfer', currency: 'usd', max_amount: 5000, reason: 'Contract' };
  await books.post('rules', { ...terms, name: 'Sellers' });
  const { id } = books.stripe.books.adjust({ amount: -100, reportingCategory: 'transfer' });
  await books.run();
  books.stripe.books.tamper({ id, changes: { reporting_category: 'fee' } });

  await books.run();

  expect(await books.ledger()).toEqual({ 'fees usd': 100, 'provider_balance usd': -100 });
});
