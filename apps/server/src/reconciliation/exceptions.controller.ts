import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import type { StaffCaller } from '#access';
import type { ErrorCode, Page } from '#core';
import {
  ExceptionActions,
  type ExceptionDetail,
  ExceptionQueries,
  type ExceptionView,
  type Stake,
} from '#statements';
import { Allow, CurrentCaller } from '../http/access.decorators.js';
import { withLimit } from '../http/page.query.js';
import { Answers } from '../openapi/answers.decorator.js';
import { Exception, ExceptionStake, ExceptionWithTrail } from './exception.answers.js';
import {
  AcceptManyRequest,
  accountOf,
  AccountQuery,
  ExceptionsQuery,
  LinkRequest,
  ReasonRequest,
} from './reconciliation.requests.js';

const errors: ErrorCode[] = ['action_not_allowed', 'books_busy', 'not_found'];

@Controller('reconciliation/exceptions')
@Allow('finance', 'auditor')
export class ExceptionsController {
  constructor(
    private readonly actions: ExceptionActions,
    private readonly queries: ExceptionQueries,
  ) {}

  @Get()
  @Answers('List exceptions', { pageOf: Exception })
  list(@Query() query: ExceptionsQuery): Promise<Page<ExceptionView>> {
    return this.queries.list({ ...withLimit(query), account: accountOf(query) });
  }

  @Get('summary')
  @Answers('Count open exceptions and the money at stake, by kind and currency', {
    pageOf: ExceptionStake,
  })
  async summary(@Query() query: AccountQuery): Promise<Page<Stake>> {
    return { data: await this.queries.stakes(accountOf(query)), has_more: false };
  }

  @Get(':id')
  @Answers('Read an exception and its trail', ExceptionWithTrail)
  get(@Param('id') id: string): Promise<ExceptionDetail> {
    return this.queries.get(id);
  }

  @Post(':id/check')
  @HttpCode(200)
  @Allow('finance')
  @Answers('Read both sides from Stripe again', ExceptionWithTrail, {
    errors: [...errors, 'provider_unavailable'],
  })
  async check(
    @CurrentCaller() { name }: StaffCaller,
    @Param('id') id: string,
  ): Promise<ExceptionDetail> {
    await this.actions.check(id, name);
    return this.queries.get(id);
  }

  @Post(':id/link')
  @HttpCode(200)
  @Allow('finance')
  @Answers("Link a row of Stripe's to a record of ours", ExceptionWithTrail, { errors })
  async link(
    @CurrentCaller() { name }: StaffCaller,
    @Param('id') id: string,
    @Body() { to, reason }: LinkRequest,
  ): Promise<ExceptionDetail> {
    await this.actions.link(id, to, name, reason);
    return this.queries.get(id);
  }

  @Post(':id/accept')
  @HttpCode(200)
  @Allow('finance')
  @Answers('Accept a difference', ExceptionWithTrail, { errors })
  async accept(
    @CurrentCaller() { name }: StaffCaller,
    @Param('id') id: string,
    @Body() { reason }: ReasonRequest,
  ): Promise<ExceptionDetail> {
    await this.actions.accept([id], name, reason);
    return this.queries.get(id);
  }

  @Post('accept')
  @HttpCode(200)
  @Allow('finance')
  @Answers(
    'Accept several differences: all of them, or none',
    { pageOf: ExceptionWithTrail },
    { errors },
  )
  async acceptMany(
    @CurrentCaller() { name }: StaffCaller,
    @Body() { ids, reason }: AcceptManyRequest,
  ): Promise<Page<ExceptionDetail>> {
    await this.actions.accept(ids, name, reason);
    const data: ExceptionDetail[] = [];
    for (const id of new Set(ids)) data.push(await this.queries.get(id));
    return { data, has_more: false };
  }

  @Post(':id/release')
  @HttpCode(200)
  @Allow('finance')
  @Answers('Release a stuck refund as confirmed not sent', ExceptionWithTrail, {
    errors: [...errors, 'refund_not_stuck', 'provider_unavailable'],
  })
  async release(
    @CurrentCaller() { name }: StaffCaller,
    @Param('id') id: string,
    @Body() { reason }: ReasonRequest,
  ): Promise<ExceptionDetail> {
    await this.actions.release(id, name, reason);
    return this.queries.get(id);
  }
}
