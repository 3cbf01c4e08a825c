import { applyDecorators, UseInterceptors } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import { IdempotencyInterceptor } from './idempotency.interceptor.js';

/** Makes a route safe to retry. Its handler returns a `Work`, which then runs once for each key. */
export function Idempotent(): MethodDecorator {
  return applyDecorators(
    UseInterceptors(IdempotencyInterceptor),
    ApiHeader({
      name: 'Idempotency-Key',
      required: true,
      description: 'One key for each intention, repeated on every retry.',
      schema: { type: 'string', minLength: 1, maxLength: 255 },
    }),
  );
}
