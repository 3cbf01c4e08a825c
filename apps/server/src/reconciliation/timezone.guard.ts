import type { CanActivate, ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { BusinessCalendar } from '#books';

/** Refuses staff requests on a replica that started before the business time zone changed. */
export class TimezoneGuard implements CanActivate {
  constructor(private readonly calendar: BusinessCalendar) {}

  canActivate(context: ExecutionContext): boolean | Promise<boolean> {
    const { url } = context.getArgByIndex<FastifyRequest>(0).routeOptions;
    if (!url?.startsWith('/reconciliation/')) return true;
    return this.calendar.requireCurrent().then(() => true);
  }
}
