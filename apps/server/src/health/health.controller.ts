import { Controller, Get } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { CodedError } from '#core';
import { Readiness, Schema } from '#db';
import { Public } from '../http/access.decorators.js';
import { ApiRoute } from '../openapi/api-route.decorator.js';

class Health {
  @ApiProperty({ enum: ['ok'] }) status!: 'ok';
}

@Controller('health')
@Public()
export class HealthController {
  constructor(
    private readonly schema: Schema,
    private readonly readiness: Readiness,
  ) {}

  @Get('live')
  @ApiRoute('Whether the process is up', Health)
  live(): Health {
    return { status: 'ok' };
  }

  /** Never calls the provider: while it is down, payments must still be accepted and replayed. */
  @Get('ready')
  @ApiRoute('Whether it can take requests', Health, { errors: ['database_unavailable'] })
  async ready(): Promise<Health> {
    if (!(await this.schema.isCurrent())) {
      throw new CodedError('database_unavailable', 'The schema is not up to date');
    }
    await this.readiness.requireWritable();
    return { status: 'ok' };
  }
}
