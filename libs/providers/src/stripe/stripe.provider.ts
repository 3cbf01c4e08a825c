import type { Provider } from '../connector/provider.js';
import { STRIPE_BOOKS } from './stripe-books.format.js';
import { STRIPE_PAYMENTS, STRIPE_REFUNDS } from './stripe.protocol.js';

export const STRIPE: Provider = {
  name: 'Stripe',
  payments: STRIPE_PAYMENTS,
  refunds: STRIPE_REFUNDS,
  books: STRIPE_BOOKS,
};
