import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import type { Page } from '#core';
import { OverviewDto, Overviews, Search, SearchHitDto, TraceDto, Traces } from '#books';
import { Allow } from '../http/access.decorators.js';
import { IsText } from '../http/validators.js';
import { ApiRoute } from '../openapi/api-route.decorator.js';
import { accountOf, AccountQuery } from '../reconciliation/requests.dto.js';

class SearchQuery {
  @ApiProperty({ description: 'A whole reference, idempotency key or id, compared exactly.' })
  @IsText(255)
  q!: string;
}

@Controller('reconciliation')
@Allow('finance', 'auditor')
export class InsightsController {
  constructor(
    private readonly overviews: Overviews,
    private readonly search: Search,
    private readonly traces: Traces,
  ) {}

  @Get('overview')
  @ApiRoute("Read an account's daily checks, open work, and 90 days of sales", OverviewDto, {
    errors: ['not_found'],
  })
  overview(@Query() query: AccountQuery): Promise<OverviewDto> {
    return this.overviews.of(accountOf(query));
  }

  @Get('search')
  @ApiRoute('Find a payment, payout, run or exception by name', { pageOf: SearchHitDto })
  find(@Query() { q }: SearchQuery): Promise<Page<SearchHitDto>> {
    return this.search.find(q);
  }

  @Get('payments/:id')
  @ApiRoute('Trace a payment from its request to its payout', TraceDto)
  trace(@Param('id') id: string): Promise<TraceDto> {
    return this.traces.of(id);
  }
}
