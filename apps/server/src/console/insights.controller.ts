import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import type { Page } from '#core';
import { type Hit, type Overview, Overviews, Search, type Trace, Traces } from '#books';
import { Allow } from '../http/access.decorators.js';
import { IsText } from '../http/validators.js';
import { ApiRoute } from '../openapi/api-route.decorator.js';
import { accountOf, AccountQuery } from '../reconciliation/requests.dto.js';
import { AccountOverview } from './overview.answers.js';
import { PaymentTrace, SearchHit } from './trace.answers.js';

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
  @ApiRoute("Read an account's daily checks, open work, and 90 days of sales", AccountOverview, {
    errors: ['not_found'],
  })
  overview(@Query() query: AccountQuery): Promise<Overview> {
    return this.overviews.of(accountOf(query));
  }

  @Get('search')
  @ApiRoute('Find a payment, payout, run or exception by name', { pageOf: SearchHit })
  find(@Query() { q }: SearchQuery): Promise<Page<Hit>> {
    return this.search.find(q);
  }

  @Get('payments/:id')
  @ApiRoute('Trace a payment from its request to its payout', PaymentTrace)
  trace(@Param('id') id: string): Promise<Trace> {
    return this.traces.of(id);
  }
}
