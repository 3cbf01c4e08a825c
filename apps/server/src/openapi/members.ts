import { ApiProperty } from '@nestjs/swagger';
import type { Shape } from '../http/validation.js';

// These describe the members of an answer. Its class `implements` the view that is really sent.

export interface MemberOptions {
  description?: string;
  example?: unknown;
  nullable?: boolean;
  /** It may be absent. */
  optional?: boolean;
  /** It is a list of these. */
  isArray?: boolean;
}

export const nullable = { nullable: true };
export const list = { isArray: true };

function member(schema: object): (options?: MemberOptions) => PropertyDecorator {
  return ({ optional = false, ...options } = {}) =>
    ApiProperty({ ...schema, ...options, required: !optional });
}

export const TextMember = member({ type: String });
export const IntegerMember = member({ type: 'integer' });
export const BooleanMember = member({ type: Boolean });
export const TimeMember = member({ type: String, format: 'date-time' });
export const DayMember = member({ type: String, format: 'date' });

export function ChoiceMember(
  choices: readonly string[],
  options?: MemberOptions,
): PropertyDecorator {
  return member({ type: String, enum: [...choices] })(options);
}

export function NestedMember(shape: Shape, options?: MemberOptions): PropertyDecorator {
  return member({ type: shape })(options);
}

/** An object with any names, whose values all have one type or are `anything`. */
export function RecordMember(
  values: 'string' | 'integer' | 'anything',
  options?: MemberOptions,
): PropertyDecorator {
  const additionalProperties = values === 'anything' ? true : { type: values };
  return member({ type: Object, additionalProperties })(options);
}
