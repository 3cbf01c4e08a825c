import { HOUR_MS } from '#core';
import type { BooksFormat } from '../connector/books-format.js';
import { adjustmentCategory, CATEGORIES } from './stripe-categories.js';
import { STRIPE_FILES } from './stripe-files.js';

export const STRIPE_BOOKS: BooksFormat = {
  // A charge's balance transaction is made asynchronously, within an hour.
  bookingLagMs: HOUR_MS,
  entryIdPrefix: 'txn_',
  categories: CATEGORIES,
  adjustmentCategory,
  files: STRIPE_FILES,
};
