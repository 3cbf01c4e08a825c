import { Controller, Get, Query } from '@nestjs/common';
import type { MerchantCaller } from '#access';
import type { Page } from '#core';
import { type EventView, Feed } from '#events';
import { Allow, CurrentCaller } from '../http/access.decorators.js';
import { TextField } from '../http/fields.js';
import { LimitQuery, withLimit } from '../http/page.query.js';
import { Answers } from '../openapi/answers.decorator.js';
import { Event } from './event.answer.js';

class EventsQuery extends LimitQuery {
  @TextField(255, { optional: true, description: 'The id of the last event that you handled.' })
  after?: string;
}

@Controller('events')
@Allow('merchant')
export class EventsController {
  constructor(private readonly feed: Feed) {}

  @Get()
  @Answers('Read the event feed, oldest first', { pageOf: Event })
  list(
    @CurrentCaller() { tenant }: MerchantCaller,
    @Query() query: EventsQuery,
  ): Promise<Page<EventView>> {
    return this.feed.read(tenant.id, withLimit(query));
  }
}
