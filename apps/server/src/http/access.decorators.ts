import { createParamDecorator, type ExecutionContext, SetMetadata } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Caller } from '#access';

declare module 'fastify' {
  interface FastifyRequest {
    caller?: Caller;
  }
}

export const ACCESS = Symbol('access');
export type Access = Caller['role'][] | 'public';

/** Who may call a route or a controller. With neither this nor `Public`, nobody may. */
export function Allow(...roles: Caller['role'][]): MethodDecorator & ClassDecorator {
  return SetMetadata(ACCESS, roles);
}

export function Public(): MethodDecorator & ClassDecorator {
  return SetMetadata(ACCESS, 'public');
}

export const CurrentCaller = createParamDecorator(
  (_data: unknown, context: ExecutionContext) => context.getArgByIndex<FastifyRequest>(0).caller,
);
