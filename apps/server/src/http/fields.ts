import { applyDecorators } from '@nestjs/common';
import { ApiProperty, type ApiPropertyOptions } from '@nestjs/swagger';
import { isRFC3339, ValidateBy, type ValidationArguments } from 'class-validator';
import { DateTime } from 'luxon';
import { MAX_AMOUNT } from '#core';
import { FIELD_RULE, isRecord, mistakesIn, type Shape } from './validation.js';

// Each decorator here both checks a field and describes it in the OpenAPI document.

export interface FieldOptions {
  description?: string;
  example?: unknown;
  /** An optional field may also be null, which means the same as leaving it out. */
  optional?: boolean;
}

interface Rule {
  schema: ApiPropertyOptions;
  isValid: (value: unknown, siblings: Record<string, unknown>) => boolean;
  /** What follows the field's name in the message. */
  complaint: string | ((value: unknown) => string);
  refusesNull?: boolean;
}

export function Field(
  rule: Rule,
  { optional = false, ...documentation }: FieldOptions,
): PropertyDecorator {
  const { schema, isValid, complaint, refusesNull = false } = rule;
  const nullable = optional && !refusesNull;
  const validate = (value: unknown, { object }: ValidationArguments): boolean => {
    if (value === undefined) return optional;
    return value === null ? nullable : isValid(value, object as Record<string, unknown>);
  };
  const defaultMessage = ({ property, value }: ValidationArguments): string => {
    if (value === undefined) return `${property} is required`;
    return property + (typeof complaint === 'string' ? ` ${complaint}` : complaint(value));
  };
  return applyDecorators(
    ApiProperty({ ...schema, ...documentation, required: !optional } as ApiPropertyOptions),
    ValidateBy({ name: FIELD_RULE, validator: { validate, defaultMessage } }),
  );
}

/** A lone surrogate can be neither stored nor sent to Stripe. */
export function isText(value: unknown, maxLength: number): value is string {
  return (
    typeof value === 'string' && value !== '' && value.length <= maxLength && value.isWellFormed()
  );
}

export function TextField(
  maxLength: number,
  options: FieldOptions & { format?: [isValid: (text: string) => boolean, name: string] } = {},
): PropertyDecorator {
  const { format: [isWellFormed, name] = [() => true, 'text'], ...rest } = options;
  return Field(
    {
      schema: { type: String, minLength: 1, maxLength },
      isValid: (value) => isText(value, maxLength) && isWellFormed(value),
      complaint: `must be ${name} of 1 to ${maxLength} characters`,
    },
    rest,
  );
}

/** Null is refused: a bug that loses an amount must not turn into "all of it". */
export function AmountField(options: FieldOptions = {}): PropertyDecorator {
  return Field(
    {
      schema: { type: 'integer', minimum: 1, maximum: MAX_AMOUNT },
      isValid: (value) =>
        Number.isInteger(value) && Number(value) >= 1 && Number(value) <= MAX_AMOUNT,
      complaint: `must be a whole number of minor units from 1 to ${MAX_AMOUNT}`,
      refusesNull: true,
    },
    options,
  );
}

export function ChoiceField(
  choices: readonly string[],
  options: FieldOptions = {},
): PropertyDecorator {
  return Field(
    {
      schema: { type: String, enum: [...choices] },
      isValid: (value) => choices.includes(value as string),
      complaint: `must be one of ${choices.join(', ')}`,
    },
    options,
  );
}

export function BooleanField(options: FieldOptions = {}): PropertyDecorator {
  return Field(
    {
      schema: { type: Boolean },
      isValid: (value) => typeof value === 'boolean',
      complaint: 'must be true or false',
    },
    options,
  );
}

export function TimeField(options: FieldOptions = {}): PropertyDecorator {
  const isTime = (text: string): boolean => {
    const { year } = DateTime.fromISO(text, { zone: 'utc' });
    return isRFC3339(text) && year >= 1970 && year <= 9999;
  };
  return Field(
    {
      schema: { type: String, format: 'date-time' },
      isValid: (value) => isText(value, 40) && isTime(value),
      complaint: 'must be a time with its zone, such as 2027-01-31T00:00:00Z',
    },
    options,
  );
}

export function NestedField(shape: Shape, options: FieldOptions = {}): PropertyDecorator {
  return Field(
    {
      schema: { type: shape },
      isValid: (value) => isRecord(value) && mistakesIn(shape, value).length === 0,
      complaint: (value) =>
        isRecord(value) ? `.${mistakesIn(shape, value)[0]?.message}` : ' must be an object',
    },
    options,
  );
}
