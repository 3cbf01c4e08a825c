import { Body, Controller, Get, HttpCode, Post, Query, Req } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { Public } from '../http/access.decorators.js';
import { ChoiceField, type FieldOptions, TextField } from '../http/fields.js';
import {
  type DemoOrder,
  DemoShop,
  type OrderReport,
  STRIPE_MISHAPS,
  type StripeMishap,
} from './demo-shop.js';

/** These routes need no key, so they reach only the orders that the demo makes. */
function ReferenceField(options: FieldOptions = {}): PropertyDecorator {
  const isDemoOrder = (text: string): boolean => /^demo-\d{8}$/.test(text);
  return TextField(13, { ...options, format: [isDemoOrder, "a demo order's reference"] });
}

class OrderRequest {
  @ReferenceField({ optional: true }) reference?: string;
}

class OrderQuery {
  @ReferenceField() reference!: string;
}

class MishapRequest extends OrderQuery {
  @ChoiceField(STRIPE_MISHAPS, { optional: true }) mishap?: StripeMishap;
}

@Controller('demo')
@Public()
@ApiExcludeController()
export class DemoController {
  constructor(private readonly shop: DemoShop) {}

  @Post('order')
  order(@Req() { host }: FastifyRequest, @Body() { reference }: OrderRequest): Promise<DemoOrder> {
    return this.shop.order(`http://${host}/demo/`, reference ?? undefined);
  }

  @Post('mishap')
  @HttpCode(204)
  arrange(@Body() { reference, mishap }: MishapRequest): void {
    this.shop.arrange(reference, mishap);
  }

  @Get('report')
  report(@Query() { reference }: OrderQuery): Promise<OrderReport> {
    return this.shop.report(reference);
  }
}
