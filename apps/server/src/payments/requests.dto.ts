import { ApiPropertyOptional } from '@nestjs/swagger';
import { IsBoolean, IsIn, IsOptional, isRFC3339 } from 'class-validator';
import { DateTime } from 'luxon';
import { PAYMENT_STATUSES, type PaymentStatus } from '#payments';
import type { RefundReason } from '#providers';
import { PageQuery } from '../http/page.dto.js';
import { IsAmount, IsOptionalNotNull, IsText, isText, Satisfies } from '../http/validators.js';
import { IsCurrencyCode, IsProviderId, MAX_REFERENCE_LENGTH, OrderFields } from './order.dto.js';

const REFUND_REASONS: RefundReason[] = ['duplicate', 'fraudulent', 'requested_by_customer'];

function IsTime(): PropertyDecorator {
  const isTime = (value: unknown): boolean => {
    if (!isText(value, 40) || !isRFC3339(value)) return false;
    const { year } = DateTime.fromISO(value, { zone: 'utc' });
    return year >= 1970 && year <= 9999;
  };
  return Satisfies(isTime, {
    message: '$property must be a time with its zone, such as 2027-01-31T00:00:00Z',
  });
}

export class PaymentRequest extends OrderFields {
  @ApiPropertyOptional({
    description: "In Stripe's minor unit. Required, unless a checkout token fixes it.",
    example: 1999,
  })
  @IsOptionalNotNull()
  @IsAmount()
  amount?: number;

  @ApiPropertyOptional({ description: 'Required, unless a checkout token fixes it.' })
  @IsOptional()
  @IsCurrencyCode()
  currency?: string;

  @ApiPropertyOptional({
    description: 'Your id for the order. An order has one live payment at a time.',
  })
  @IsOptional()
  @IsText(MAX_REFERENCE_LENGTH)
  reference?: string;

  @ApiPropertyOptional({ description: 'With neither this nor a token, the browser confirms.' })
  @IsOptional()
  @IsProviderId('pm_card_visa')
  payment_method?: string;

  @ApiPropertyOptional({ description: "From Stripe's Payment Element." })
  @IsOptional()
  @IsProviderId('ctoken_123')
  confirmation_token?: string;

  @ApiPropertyOptional({ description: 'The shopper is not there to authenticate.' })
  @IsOptional()
  @IsBoolean()
  off_session?: boolean;
}

export class CaptureRequest {
  @ApiPropertyOptional({ description: 'All of it, if absent. The rest is released.' })
  @IsOptionalNotNull()
  @IsAmount()
  amount?: number;
}

export class CancelRequest {}

export class RefundRequest {
  @ApiPropertyOptional({ description: 'All that is left, if absent.' })
  @IsOptionalNotNull()
  @IsAmount()
  amount?: number;

  @ApiPropertyOptional({ enum: REFUND_REASONS })
  @IsOptional()
  @IsIn(REFUND_REASONS)
  reason?: RefundReason;
}

export class PaymentsQuery extends PageQuery {
  @ApiPropertyOptional() @IsOptional() @IsText(MAX_REFERENCE_LENGTH) reference?: string;
  @ApiPropertyOptional() @IsOptional() @IsText(255) idempotency_key?: string;
  @ApiPropertyOptional() @IsOptional() @IsText(255) provider_id?: string;

  @ApiPropertyOptional({ enum: PAYMENT_STATUSES })
  @IsOptional()
  @IsIn(PAYMENT_STATUSES)
  status?: PaymentStatus;

  @ApiPropertyOptional({ format: 'date-time', description: 'Created at or after.' })
  @IsOptional()
  @IsTime()
  created_gte?: string;

  @ApiPropertyOptional({ format: 'date-time', description: 'Created before.' })
  @IsOptional()
  @IsTime()
  created_lt?: string;
}
