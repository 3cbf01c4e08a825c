import { Controller, Get, Query } from '@nestjs/common';
import type { MerchantCaller } from '#access';
import type { Page } from '#core';
import { EventDto, Feed } from '#events';
import { Allow, CurrentCaller } from '../http/access.decorators.js';
import { TextField } from '../http/fields.js';
import { LimitQuery, withLimit } from '../http/page.query.js';
import { ApiRoute } from '../openapi/api-route.decorator.js';

class EventsQuery extends LimitQuery {
  @TextField(255, { optional: true, description: 'The id of the last event that you handled.' })
  after?: string;
}

@Controller('events')
@Allow('merchant')
export class EventsController {
  constructor(private readonly feed: Feed) {}

  @Get()
  @ApiRoute('Read the event feed, oldest first', { pageOf: EventDto })
  list(
    @CurrentCaller() { tenant }: MerchantCaller,
    @Query() query: EventsQuery,
  ): Promise<Page<EventDto>> {
    return this.feed.read(tenant.id, withLimit(query));
  }
}
