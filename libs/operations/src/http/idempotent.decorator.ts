import { applyDecorators, createParamDecorator, UseInterceptors } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { IdempotencyInterceptor } from './idempotency.interceptor.js';

/** The `KeyedRequest` of an `@Idempotent()` route. */
export const Keyed = createParamDecorator(
  (_data, context) => context.switchToHttp().getRequest<FastifyRequest>().keyed,
);

/** Makes a route safe to retry. Its handler passes `@Keyed()` to `Runner.once`, and returns the result. */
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
