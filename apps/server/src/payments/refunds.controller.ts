import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import type { MerchantCaller } from '#access';
import type { Page } from '#core';
import { Idempotent, type Work } from '#idempotency';
import { PaymentQueries, RefundsService, type RefundView } from '#payments';
import { Allow, CurrentCaller } from '../http/access.decorators.js';
import { PageQuery, withLimit } from '../http/page.query.js';
import { RefundRequest } from './payment.requests.js';

@Controller()
@Allow('merchant')
export class RefundsController {
  constructor(
    private readonly refunds: RefundsService,
    private readonly queries: PaymentQueries,
  ) {}

  @Post('payments/:id/refunds')
  @Idempotent()
  refund(
    @CurrentCaller() { tenant }: MerchantCaller,
    @Param('id') id: string,
    @Body() { amount, reason }: RefundRequest,
  ): Work {
    return this.refunds.refund(tenant, id, { amount, reason: reason ?? undefined });
  }

  @Get('payments/:id/refunds')
  list(
    @CurrentCaller() caller: MerchantCaller,
    @Param('id') id: string,
    @Query() query: PageQuery,
  ): Promise<Page<RefundView>> {
    return this.queries.refunds(caller, id, withLimit(query));
  }

  @Get('refunds/:id')
  get(@CurrentCaller() caller: MerchantCaller, @Param('id') id: string): Promise<RefundView> {
    return this.queries.refund(caller, id);
  }
}
