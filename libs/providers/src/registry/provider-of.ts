import type { Provider } from '../connector/provider.js';
import { STRIPE } from '../stripe/stripe.provider.js';

/** The provider that holds an account. Stripe is the only one. */
export function providerOf(_account: string): Provider {
  return STRIPE;
}
