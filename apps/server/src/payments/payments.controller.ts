import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import type { MerchantCaller, TenantCaller } from '#access';
import type { Page } from '#core';
import { Idempotent, type Work } from '#idempotency';
import {
  type DisputeView,
  type HistoryView,
  PaymentQueries,
  PaymentsService,
  type PaymentView,
} from '#payments';
import { Allow, CurrentCaller } from '../http/access.decorators.js';
import { PageQuery, withLimit } from '../http/page.query.js';
import { termsFor } from './payment-terms.js';
import {
  CancelRequest,
  CaptureRequest,
  PaymentRequest,
  PaymentsQuery,
} from './payment.requests.js';

@Controller('payments')
@Allow('merchant')
export class PaymentsController {
  constructor(
    private readonly payments: PaymentsService,
    private readonly queries: PaymentQueries,
  ) {}

  @Post()
  @Allow('merchant', 'checkout')
  @Idempotent()
  pay(@CurrentCaller() caller: TenantCaller, @Body() request: PaymentRequest): Work {
    return this.payments.pay(caller, termsFor(caller, request));
  }

  @Post(':id/capture')
  @Idempotent()
  capture(
    @CurrentCaller() { tenant }: MerchantCaller,
    @Param('id') id: string,
    @Body() { amount }: CaptureRequest,
  ): Work {
    return this.payments.capture(tenant, id, amount);
  }

  @Post(':id/cancel')
  @Idempotent()
  cancel(
    @CurrentCaller() { tenant }: MerchantCaller,
    @Param('id') id: string,
    @Body() _request: CancelRequest,
  ): Work {
    return this.payments.cancel(tenant, id);
  }

  @Get()
  @Allow('merchant', 'checkout')
  list(
    @CurrentCaller() caller: TenantCaller,
    @Query() query: PaymentsQuery,
  ): Promise<Page<PaymentView>> {
    const toDate = (time?: string): Date | undefined => (time ? new Date(time) : undefined);
    return this.queries.list(caller, {
      ...withLimit(query),
      created_gte: toDate(query.created_gte),
      created_lt: toDate(query.created_lt),
    });
  }

  @Get(':id')
  @Allow('merchant', 'checkout')
  get(@CurrentCaller() caller: TenantCaller, @Param('id') id: string): Promise<PaymentView> {
    return this.queries.get(caller, id);
  }

  @Get(':id/history')
  history(
    @CurrentCaller() caller: MerchantCaller,
    @Param('id') id: string,
    @Query() query: PageQuery,
  ): Promise<Page<HistoryView>> {
    return this.queries.history(caller, id, withLimit(query));
  }

  @Get(':id/disputes')
  disputes(
    @CurrentCaller() caller: MerchantCaller,
    @Param('id') id: string,
    @Query() query: PageQuery,
  ): Promise<Page<DisputeView>> {
    return this.queries.disputes(caller, id, withLimit(query));
  }
}
