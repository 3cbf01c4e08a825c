import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import type { DeliveryStatus } from '../webhooks/delivery.entity.js';

@ApiSchema({ name: 'TraceDelivery' })
export class DeliveryDto {
  @ApiProperty() endpoint_id!: string;
  /** Without its path and query, which can hold a token. */
  @ApiProperty() endpoint_origin!: string;

  /** `canceled`: the endpoint was removed first. */
  @ApiProperty({ enum: ['pending', 'delivered', 'failed', 'canceled'] })
  status!: DeliveryStatus | 'canceled';

  @ApiProperty({ type: 'integer' }) attempts!: number;

  @ApiProperty({ type: String, format: 'date-time', nullable: true })
  last_attempt_at!: string | null;

  @ApiProperty({ type: String, nullable: true }) last_error!: string | null;

  @ApiProperty({ type: String, format: 'date-time', nullable: true })
  next_attempt_at!: string | null;
}

@ApiSchema({ name: 'TraceEvent' })
export class EventHistoryDto {
  @ApiProperty() id!: string;
  @ApiProperty() type!: string;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiProperty({ type: Object, additionalProperties: true }) data!: object;
  @ApiProperty({ type: [DeliveryDto] }) deliveries!: DeliveryDto[];
}
