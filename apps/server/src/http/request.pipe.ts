import { type ArgumentMetadata, Injectable, type PipeTransform } from '@nestjs/common';
import { CodedError } from '#core';
import { isRecord, mistakesIn, type Shape } from './validation.js';

/** Checks a body or a query against its class. Nothing is coerced, and no unknown field is let by. */
@Injectable()
export class RequestPipe implements PipeTransform {
  transform(value: unknown, { type, metatype }: ArgumentMetadata): unknown {
    if ((type !== 'body' && type !== 'query') || !metatype) return value;
    const fields = value === undefined ? {} : value;
    if (!isRecord(fields))
      throw new CodedError('invalid_request', 'The body must be a JSON object');
    const errors = mistakesIn(metatype as Shape, fields);
    if (errors.length === 0) return fields;
    const detail = errors.map(({ message }) => message).join('; ');
    throw new CodedError('invalid_request', detail, { errors });
  }
}
