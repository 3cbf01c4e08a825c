import { Controller, Get, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Registry } from 'prom-client';
import { CodedError, digest, Settings } from '#core';
import { Public } from '../http/access.decorators.js';
import { ApiRoute } from '../openapi/api-route.decorator.js';
import { BacklogGauges } from './backlog.gauges.js';
import { FinanceGauges } from './finance.gauges.js';

/** Guarded by METRICS_TOKEN and not by an API key, so that it works while the database is down. */
@Controller('metrics')
@Public()
export class MetricsController {
  constructor(
    private readonly registry: Registry,
    private readonly backlog: BacklogGauges,
    private readonly finance: FinanceGauges,
    private readonly settings: Settings,
  ) {}

  @Get()
  @ApiRoute('Prometheus metrics', 'text/plain', {
    description: 'Send `Authorization: Bearer` with the value of `METRICS_TOKEN`.',
    errors: ['unauthenticated'],
  })
  async scrape(
    @Req() { headers }: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    const { metricsToken } = this.settings;
    // Compares digests, so that timing reveals nothing about the token.
    if (!metricsToken || digest(headers.authorization ?? '') !== digest(`Bearer ${metricsToken}`)) {
      throw new CodedError('unauthenticated', 'Set METRICS_TOKEN, and send it as a bearer token');
    }
    await Promise.all([this.backlog.refresh(), this.finance.refresh()]);
    reply.type(this.registry.contentType);
    return this.registry.metrics();
  }
}
