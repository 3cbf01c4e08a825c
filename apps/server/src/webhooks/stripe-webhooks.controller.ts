import { Controller, HttpCode, Post, Req } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBody, ApiHeader, ApiProperty } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { DEFAULT_ACCOUNT } from '#core';
import { Providers } from '#providers';
import { Inbox } from '#reconciler';
import { Public } from '../http/access.decorators.js';
import { ApiRoute } from '../openapi/api-route.decorator.js';

// The account's other systems cause events too, and one about an invoice can be large.
const BODY_LIMIT_BYTES = 2 * 1024 * 1024;

type WebhookRequest = FastifyRequest<{ Params: { account?: string }; Body: Buffer | undefined }>;

class Receipt {
  @ApiProperty({ type: Boolean }) received!: true;
}

@Controller('webhooks/stripe')
@Public()
export class StripeWebhooksController {
  constructor(
    private readonly providers: Providers,
    private readonly inbox: Inbox,
  ) {}

  @Post(['', ':account'])
  @HttpCode(200)
  @RouteConfig({ rawBody: true, bodyLimit: BODY_LIMIT_BYTES })
  @ApiHeader({ name: 'Stripe-Signature', required: true })
  @ApiBody({
    description: 'A Stripe event, byte for byte.',
    schema: { type: 'object', additionalProperties: true },
  })
  @ApiRoute('Take an event from Stripe', Receipt, {
    errors: ['signature_invalid', 'not_found', 'webhooks_not_configured', 'database_unavailable'],
  })
  async receive(@Req() { params, headers, body }: WebhookRequest): Promise<Receipt> {
    const { account = DEFAULT_ACCOUNT } = params;
    const signature = String(headers['stripe-signature']);
    const event = this.providers.readWebhook(account, body ?? Buffer.alloc(0), signature);
    if (event) await this.inbox.accept(account, event, 'webhook');
    return { received: true };
  }
}
