import { Controller, Get, Query } from '@nestjs/common';
import { Clearing, type ClearingView } from '#books';
import { Allow } from '../http/access.decorators.js';
import { ApiRoute } from '../openapi/api-route.decorator.js';
import { ClearingBook } from './clearing.answers.js';
import { accountOf, AccountQuery } from './requests.dto.js';

@Controller('reconciliation/clearing')
@Allow('finance', 'auditor')
export class ClearingController {
  constructor(private readonly clearing: Clearing) {}

  @Get()
  @ApiRoute('Read what Stripe has not confirmed, by currency and age', ClearingBook)
  get(@Query() query: AccountQuery): Promise<ClearingView> {
    return this.clearing.of(accountOf(query));
  }
}
