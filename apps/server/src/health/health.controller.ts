import { Controller, Get } from '@nestjs/common';
import { CodedError } from '#core';
import { Schema } from '#db';
import { Public } from '../http/access.decorators.js';

@Controller('health')
@Public()
export class HealthController {
  constructor(private readonly schema: Schema) {}

  @Get('live')
  live(): { status: 'ok' } {
    return { status: 'ok' };
  }

  /** Never asks Stripe: while Stripe is down, payments must still be accepted and replayed. */
  @Get('ready')
  async ready(): Promise<{ status: 'ok' }> {
    if (await this.schema.isCurrent()) return { status: 'ok' };
    throw new CodedError('database_unavailable', 'The schema is not up to date');
  }
}
