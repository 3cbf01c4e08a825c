import type { Provider } from '../connector/provider.js';

export const STRIPE: Provider = {
  name: 'Stripe',
};
