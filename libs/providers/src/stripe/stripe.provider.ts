import type { Provider } from '../connector/provider.js';
import { STRIPE_BOOKS } from './stripe-books.format.js';

export const STRIPE: Provider = {
  name: 'Stripe',
  books: STRIPE_BOOKS,
};
