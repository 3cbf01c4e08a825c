import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import type { HistoryEntry } from '../lifecycle/history.entity.js';
import { PAYMENT_STATUSES, type PaymentStatus } from '../lifecycle/payment.entity.js';

@ApiSchema({ name: 'HistoryLine' })
export class HistoryDto {
  @ApiProperty() id!: string;
  @ApiProperty({ type: String, nullable: true }) operation_id!: string | null;

  @ApiProperty({ enum: ['request', 'webhook', 'reconciler', 'finance', 'recovery'] })
  actor!: HistoryEntry['actor'];

  @ApiProperty({ example: 'confirm' }) step!: string;
  @ApiProperty({ enum: ['ok', 'refused', 'not_run', 'unknown'] }) result!: HistoryEntry['result'];
  @ApiProperty({ type: String, nullable: true }) detail!: string | null;
  @ApiProperty({ type: String, nullable: true }) provider_request_id!: string | null;

  @ApiProperty({ enum: PAYMENT_STATUSES, description: "The payment's, after this step." })
  status!: PaymentStatus;

  @ApiProperty({ format: 'date-time' }) created_at!: string;
}

export function toHistoryDto(entry: HistoryEntry): HistoryDto {
  const { actor, step, result, detail, status } = entry;
  return {
    id: String(entry.version),
    operation_id: entry.operationId,
    actor,
    step,
    result,
    detail,
    provider_request_id: entry.providerRequestId,
    status,
    created_at: entry.createdAt.toISOString(),
  };
}
