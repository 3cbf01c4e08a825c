import { PAYMENT_STATUSES, type PaymentStatus } from '#payments';
import type { RefundReason } from '#providers';
import { AmountField, BooleanField, ChoiceField, TextField, TimeField } from '../http/fields.js';
import { PageQuery } from '../http/page.query.js';
import { CurrencyField, MAX_REFERENCE_LENGTH, OrderFields, StripeIdField } from './order.fields.js';

const optional = { optional: true };

export class PaymentRequest extends OrderFields {
  @AmountField({
    optional: true,
    description: "In Stripe's minor unit. Required, unless a checkout token fixes it.",
    example: 1999,
  })
  amount?: number;

  @CurrencyField({ optional: true, description: 'Required, unless a checkout token fixes it.' })
  currency?: string;

  @TextField(MAX_REFERENCE_LENGTH, {
    optional: true,
    description: 'Your id for the order. An order has one live payment at a time.',
  })
  reference?: string;

  @StripeIdField('pm_card_visa', 'With neither this nor a token, the browser confirms.')
  payment_method?: string;

  @StripeIdField('ctoken_123', "From Stripe's Payment Element.")
  confirmation_token?: string;

  @BooleanField({ optional: true, description: 'The shopper is not there to authenticate.' })
  off_session?: boolean;
}

export class CaptureRequest {
  @AmountField({ optional: true, description: 'All of it, if absent. The rest is released.' })
  amount?: number;
}

export class CancelRequest {}

export class RefundRequest {
  @AmountField({ optional: true, description: 'All that is left, if absent.' })
  amount?: number;

  @ChoiceField(['duplicate', 'fraudulent', 'requested_by_customer'], optional)
  reason?: RefundReason;
}

export class PaymentsQuery extends PageQuery {
  @TextField(MAX_REFERENCE_LENGTH, optional) reference?: string;
  @TextField(255, optional) idempotency_key?: string;
  @TextField(255, optional) provider_id?: string;
  @ChoiceField(PAYMENT_STATUSES, optional) status?: PaymentStatus;
  @TimeField({ optional: true, description: 'Created at or after.' }) created_gte?: string;
  @TimeField({ optional: true, description: 'Created before.' }) created_lt?: string;
}
