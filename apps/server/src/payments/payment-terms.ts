import { isDeepStrictEqual } from 'node:util';
import { isObject } from 'class-validator';
import type { TenantCaller } from '#access';
import { CodedError, invalidField } from '#core';
import { type PaymentParams, providerOf } from '#providers';
import type { PaymentRequest } from './requests.dto.js';

/** The terms of the payment that a caller asks for: its own, or those of its checkout token. */
export function termsFor(caller: TenantCaller, request: PaymentRequest): PaymentParams {
  const asked = normalised(request);
  const terms =
    caller.role === 'checkout' ? withinToken(caller.token.terms, request, asked) : asked;
  const { amount, currency } = terms;
  if (amount === undefined) throw invalidField('amount', 'is required');
  if (currency === undefined) throw invalidField('currency', 'is required');
  if (terms.payment_method && terms.confirmation_token) {
    throw invalidField('confirmation_token', 'cannot be sent along with payment_method');
  }
  if (terms.off_session && !terms.payment_method) {
    throw invalidField('off_session', 'needs a saved payment_method');
  }
  return { ...terms, amount, currency };
}

/** The terms for a checkout token, checked now so that the error reaches the merchant. */
export function tokenTerms(account: string, request: PaymentRequest): Partial<PaymentParams> {
  const terms = normalised(request);
  providerOf(account).payments.validate(terms);
  return terms;
}

/** Leaves out nulls and defaults, so that two spellings of one request have one fingerprint. */
function normalised(request: PaymentRequest): Partial<PaymentParams> {
  const terms = withoutNulls(request);
  if (terms.currency) terms.currency = terms.currency.toLowerCase();
  if (terms.capture_method === 'automatic') delete terms.capture_method;
  if (terms.off_session === false) delete terms.off_session;
  if (terms.metadata && Object.keys(terms.metadata).length === 0) delete terms.metadata;
  return terms as Partial<PaymentParams>;
}

function withoutNulls<Fields extends object>(fields: Fields): Fields {
  const kept: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(fields)) {
    if (value !== null) kept[name] = isObject(value) ? withoutNulls(value) : value;
  }
  return kept as Fields;
}

function withinToken(
  fixed: Partial<PaymentParams>,
  request: PaymentRequest,
  asked: Partial<PaymentParams>,
): Partial<PaymentParams> {
  const { payment_method, confirmation_token } = asked;
  const terms = withoutNulls({
    ...fixed,
    payment_method: payment_method ?? null,
    confirmation_token: confirmation_token ?? null,
  }) as Partial<PaymentParams>;
  for (const name of Object.keys(withoutNulls(request)) as (keyof PaymentParams)[]) {
    if (!isDeepStrictEqual(asked[name], terms[name])) {
      throw new CodedError('forbidden', `${name} is fixed by the checkout token`);
    }
  }
  return terms;
}
