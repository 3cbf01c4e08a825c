export * from './books-provider.js';
export type * from './failure.js';
export { Allowances } from './governor/allowances.js';
export * from './governor/priority.js';
export {
  isForbidden,
  notRun,
  type Outcome,
  ProviderError,
  type Setback,
  unlessForbidden,
  valueOf,
} from './outcome.js';
export { allPages, eachPage } from './pages.js';
export * from './payment-provider.js';
export type * from './provider-dispute.js';
export { ProviderModule } from './provider.module.js';
export { Providers } from './providers.js';
export { EVENT_TYPES } from './stripe/stripe-events.js';
export { assertStripeAccepts } from './stripe/stripe-rules.js';
export { FEE_CATEGORIES } from './stripe/stripe-fees.js';
