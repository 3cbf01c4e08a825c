import { isEmail } from 'class-validator';
import { CURRENCIES } from '#core';
import { type Shipping, TAG_PREFIX } from '#providers';
import {
  ChoiceField,
  Field,
  type FieldOptions,
  isText,
  NestedField,
  TextField,
} from '../http/fields.js';
import { isRecord } from '../http/validation.js';

// Stripe takes 50 pairs; the rest are kept for our own tags.
const MAX_METADATA_PAIRS = 40;
export const MAX_REFERENCE_LENGTH = 200;

const optional = { optional: true };

export function CurrencyField(options: FieldOptions = {}): PropertyDecorator {
  return Field(
    {
      schema: { type: String, pattern: '^[A-Za-z]{3}$' },
      isValid: (value) =>
        isText(value, 3) && /^[a-z]+$/i.test(value) && CURRENCIES.has(value.toLowerCase()),
      complaint: 'must be a three-letter currency code, such as usd',
    },
    { example: 'usd', ...options },
  );
}

/** The pattern also keeps out a card number or a client secret sent by mistake. */
export function StripeIdField(example: string, description: string): PropertyDecorator {
  const isId = (text: string): boolean => /^[a-z]+_\w+$/.test(text) && !text.includes('_secret_');
  const format: [typeof isId, string] = [isId, `a Stripe id, such as ${example},`];
  return TextField(255, { optional: true, description, example, format });
}

function isMetadata(value: unknown): boolean {
  if (!isRecord(value)) return false;
  const pairs = Object.entries(value);
  return (
    pairs.length <= MAX_METADATA_PAIRS &&
    pairs.every(
      ([key, text]) =>
        isText(key, 40) && !/[[\]]/.test(key) && !key.startsWith(TAG_PREFIX) && isText(text, 500),
    )
  );
}

class AddressFields {
  @TextField(200, optional) line1?: string;
  @TextField(200, optional) line2?: string;
  @TextField(200, optional) city?: string;
  @TextField(200, optional) state?: string;
  @TextField(20, optional) postal_code?: string;
  @TextField(2, optional) country?: string;
}

class ShippingFields implements Shipping {
  @TextField(200) name!: string;
  @NestedField(AddressFields) address!: AddressFields;
  @TextField(200, optional) carrier?: string;
  @TextField(40, optional) phone?: string;
  @TextField(200, optional) tracking_number?: string;
}

/** The optional fields that a payment and a checkout token share. */
export class OrderFields {
  @ChoiceField(['automatic', 'manual'], {
    optional: true,
    description: '`manual` authorises now and leaves the capture to you.',
  })
  capture_method?: 'automatic' | 'manual';

  @StripeIdField('cus_123', 'The Stripe customer that owns, or will own, the card.')
  customer?: string;

  @ChoiceField(['on_session', 'off_session'], {
    optional: true,
    description: 'Saves the card to the customer.',
  })
  setup_future_usage?: 'on_session' | 'off_session';

  @Field(
    {
      schema: { type: [String], minItems: 1, maxItems: 50 },
      isValid: (value) =>
        Array.isArray(value) &&
        value.length >= 1 &&
        value.length <= 50 &&
        value.every((type) => isText(type, 40) && /^[a-z0-9_]+$/.test(type)),
      complaint: 'must be a list of 1 to 50 of Stripe\'s method types, such as ["card"]',
    },
    optional,
  )
  allowed_payment_method_types?: string[];

  @TextField(1000, optional) description?: string;

  @TextField(254, { optional: true, format: [isEmail, 'an email address'] })
  receipt_email?: string;

  @NestedField(ShippingFields, optional) shipping?: ShippingFields;

  @TextField(22, optional) statement_descriptor_suffix?: string;

  @Field(
    {
      schema: { type: Object, additionalProperties: { type: 'string', maxLength: 500 } },
      isValid: isMetadata,
      complaint: `must be up to ${MAX_METADATA_PAIRS} pairs: keys of 1 to 40 characters, with no square brackets and not starting with ${TAG_PREFIX}, and text values of 1 to 500`,
    },
    optional,
  )
  metadata?: Record<string, string>;

  @TextField(2000, {
    optional: true,
    description: "Where the shopper's bank sends them back. Methods that redirect need it.",
    format: [(text) => URL.canParse(text), 'a URL'],
  })
  return_url?: string;
}
