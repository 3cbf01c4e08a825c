import { Controller, Get, Query } from '@nestjs/common';
import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsOptional } from 'class-validator';
import type { MerchantCaller } from '#access';
import type { Page } from '#core';
import { EventDto, Feed } from '#events';
import { Allow, CurrentCaller } from '../http/access.decorators.js';
import { IsText } from '../http/validators.js';
import { LimitQuery, withLimit } from '../http/page.dto.js';
import { ApiRoute } from '../openapi/api-route.decorator.js';

class EventsQuery extends LimitQuery {
  @ApiPropertyOptional({ description: 'The id of the last event that you handled.' })
  @IsOptional()
  @IsText(255)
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
