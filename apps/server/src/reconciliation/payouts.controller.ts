import { Controller, Get, Param, Query } from '@nestjs/common';
import type { Page } from '#core';
import { PayoutQueries, type PayoutView, type RowView } from '#books';
import { Allow } from '../http/access.decorators.js';
import { PageQuery, withLimit } from '../http/page.dto.js';
import { ApiRoute } from '../openapi/api-route.decorator.js';
import { BalanceRow, Payout } from './books.answers.js';
import { accountOf, AccountPageQuery } from './requests.dto.js';

@Controller('reconciliation/payouts')
@Allow('finance', 'auditor')
export class PayoutsController {
  constructor(private readonly queries: PayoutQueries) {}

  @Get()
  @ApiRoute('List the payouts that runs have met, newest first', { pageOf: Payout })
  list(@Query() query: AccountPageQuery): Promise<Page<PayoutView>> {
    return this.queries.list({ ...withLimit(query), account: accountOf(query) });
  }

  @Get(':id')
  @ApiRoute('Read a payout and its tie-out', Payout)
  get(@Param('id') id: string): Promise<PayoutView> {
    return this.queries.get(id);
  }

  @Get(':id/rows')
  @ApiRoute("List a payout's rows, oldest first", { pageOf: BalanceRow })
  rows(@Param('id') id: string, @Query() query: PageQuery): Promise<Page<RowView>> {
    return this.queries.rows(id, withLimit(query));
  }
}
