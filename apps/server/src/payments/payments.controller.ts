import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import type { MerchantCaller, TenantCaller } from '#access';
import type { Page } from '#core';
import { Idempotent, type Work } from '#operations';
import {
  type DisputeDto,
  type HistoryDto,
  PaymentQueries,
  PaymentsService,
  type PaymentDto,
} from '#payments';
import { Allow, CurrentCaller } from '../http/access.decorators.js';
import { PageQuery, withLimit } from '../http/page.query.js';
import { Answers } from '../openapi/answers.decorator.js';
import { termsFor } from './payment-terms.js';
import { Dispute } from './dispute.answer.js';
import { HistoryLine, Payment } from './payment.answers.js';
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
  @Answers('Take a payment', Payment, {
    description: 'With a checkout token, send only `payment_method` or `confirmation_token`.',
    exampleRequest: { amount: 1999, currency: 'usd', payment_method: 'pm_card_visa' },
    statuses: { 201: 'Paid, authorised, or waiting on the shopper or the bank: see `status`.' },
    errors: [
      'payment_failed',
      'reference_in_use',
      'reference_closing',
      'attempts_exhausted',
      'account_not_configured',
    ],
  })
  pay(@CurrentCaller() caller: TenantCaller, @Body() request: PaymentRequest): Work {
    return this.payments.pay(caller, termsFor(caller, request));
  }

  @Post(':id/capture')
  @Idempotent()
  @Answers('Capture an authorised payment', Payment, {
    exampleRequest: { amount: 1500 },
    statuses: { 200: 'Captured.', 201: 'The capture waits on the bank.' },
    errors: [
      'capture_failed',
      'payment_not_capturable',
      'amount_exceeds_capturable',
      'operation_in_progress',
    ],
  })
  capture(
    @CurrentCaller() { tenant }: MerchantCaller,
    @Param('id') id: string,
    @Body() { amount }: CaptureRequest,
  ): Work {
    return this.payments.capture(tenant, id, amount);
  }

  @Post(':id/cancel')
  @Idempotent()
  @Answers('Cancel a payment that has not been paid', Payment, {
    statuses: { 200: 'Cancelled.' },
    errors: ['cancel_failed', 'payment_not_cancelable', 'operation_in_progress'],
  })
  cancel(
    @CurrentCaller() { tenant }: MerchantCaller,
    @Param('id') id: string,
    @Body() _request: CancelRequest,
  ): Work {
    return this.payments.cancel(tenant, id);
  }

  @Get()
  @Allow('merchant', 'checkout')
  @Answers('List payments, newest first', { pageOf: Payment })
  list(
    @CurrentCaller() caller: TenantCaller,
    @Query() query: PaymentsQuery,
  ): Promise<Page<PaymentDto>> {
    const toDate = (time?: string): Date | undefined => (time ? new Date(time) : undefined);
    return this.queries.list(caller, {
      ...withLimit(query),
      created_gte: toDate(query.created_gte),
      created_lt: toDate(query.created_lt),
    });
  }

  @Get(':id')
  @Allow('merchant', 'checkout')
  @Answers('Read a payment', Payment, {
    description: 'While the shopper must act, this asks Stripe, at most once a second.',
    errors: ['recovering'],
  })
  get(@CurrentCaller() caller: TenantCaller, @Param('id') id: string): Promise<PaymentDto> {
    return this.queries.get(caller, id);
  }

  @Get(':id/history')
  @Answers(
    "List a payment's steps, oldest first",
    { pageOf: HistoryLine },
    { errors: ['recovering'] },
  )
  history(
    @CurrentCaller() caller: MerchantCaller,
    @Param('id') id: string,
    @Query() query: PageQuery,
  ): Promise<Page<HistoryDto>> {
    return this.queries.history(caller, id, withLimit(query));
  }

  @Get(':id/disputes')
  @Answers("List a payment's disputes", { pageOf: Dispute }, { errors: ['recovering'] })
  disputes(
    @CurrentCaller() caller: MerchantCaller,
    @Param('id') id: string,
    @Query() query: PageQuery,
  ): Promise<Page<DisputeDto>> {
    return this.queries.disputes(caller, id, withLimit(query));
  }
}
