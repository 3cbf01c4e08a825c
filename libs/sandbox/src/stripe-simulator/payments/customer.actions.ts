import type Stripe from 'stripe';
import type { Account } from '../state/account.state.js';
import { resolveMethod } from './method.catalog.js';

const TOKEN_LIFE_SECONDS = 12 * 3600;

export interface NewCustomer {
  description?: string;
  email?: string;
  name?: string;
  metadata?: Stripe.Metadata;
}

export function createCustomer(account: Account, params: NewCustomer): Stripe.Customer {
  const customer = account.customers.insert({
    id: account.newId('cus'),
    object: 'customer',
    balance: 0,
    created: account.clock.nowSeconds(),
    default_source: null,
    description: params.description ?? null,
    email: params.email ?? null,
    invoice_settings: {
      custom_fields: null,
      default_payment_method: null,
      footer: null,
      rendering_options: null,
    },
    livemode: false,
    metadata: params.metadata ?? {},
    name: params.name ?? null,
    shipping: null,
  });
  return account.emit('customer.created', customer);
}

export interface NewConfirmationToken {
  payment_method: string;
  return_url?: string;
  setup_future_usage?: Stripe.ConfirmationToken.SetupFutureUsage;
}

export function createConfirmationToken(
  account: Account,
  params: NewConfirmationToken,
): Stripe.ConfirmationToken {
  const id = account.newId('ctoken');
  const created = account.clock.nowSeconds();
  account.tokenMethods.set(id, resolveMethod(account, params.payment_method).id);
  return account.confirmationTokens.insert({
    id,
    object: 'confirmation_token',
    created,
    expires_at: created + TOKEN_LIFE_SECONDS,
    livemode: false,
    metadata: null,
    payment_intent: null,
    payment_method_options: null,
    payment_method_preview: null,
    return_url: params.return_url ?? null,
    setup_future_usage: params.setup_future_usage ?? null,
    setup_intent: null,
    shipping: null,
    use_stripe_sdk: true,
  });
}
