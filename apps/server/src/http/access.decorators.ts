import {
  applyDecorators,
  createParamDecorator,
  type ExecutionContext,
  SetMetadata,
} from '@nestjs/common';
import { ApiExtension } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import type { Caller } from '#access';

declare module 'fastify' {
  interface FastifyRequest {
    caller?: Caller;
  }
}

/** The key of the guard's metadata, and of the extension that the OpenAPI document is made from. */
export const ACCESS = 'x-access';
export type Access = Caller['role'][] | 'public';

/** Who may call a route or a controller. With neither this nor `Public`, nobody may. */
export function Allow(...roles: Caller['role'][]): MethodDecorator & ClassDecorator {
  return applyDecorators(SetMetadata(ACCESS, roles), ApiExtension(ACCESS, roles));
}

export function Public(): MethodDecorator & ClassDecorator {
  return applyDecorators(SetMetadata(ACCESS, 'public'), ApiExtension(ACCESS, []));
}

export const CurrentCaller = createParamDecorator(
  (_data: unknown, context: ExecutionContext) => context.getArgByIndex<FastifyRequest>(0).caller,
);
