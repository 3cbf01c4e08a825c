import { ApiProperty } from '@nestjs/swagger';
import type { DeliveryView, EventWithDeliveries } from '#events';
import {
  type Hit,
  HIT_TYPES,
  type Trace,
  type TracedException,
  type TracedPayout,
  type TracedPosting,
  type TracedRequest,
  type TracedRow,
} from '#books';
import { DisputeDto, HistoryDto, PaymentDto, RefundDto } from '#payments';

export class SearchHit implements Hit {
  @ApiProperty({
    enum: HIT_TYPES,
    description: 'A `row` is a balance transaction of no payment of ours.',
  })
  type!: Hit['type'];

  @ApiProperty() id!: string;
  @ApiProperty() account!: string;
  @ApiProperty({ type: String, nullable: true }) label!: string | null;
  @ApiProperty() status!: string;
  @ApiProperty({ type: 'integer', nullable: true }) amount!: number | null;
  @ApiProperty({ type: String, nullable: true }) currency!: string | null;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
}

class TraceRequest implements TracedRequest {
  @ApiProperty() id!: string;
  @ApiProperty() kind!: string;
  @ApiProperty() subject_id!: string;
  @ApiProperty({ type: String, nullable: true }) idempotency_key!: string | null;
  @ApiProperty() from_browser!: boolean;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
}

class TracePosting implements TracedPosting {
  @ApiProperty() kind!: string;
  @ApiProperty() from_book!: string;
  @ApiProperty() to_book!: string;
  @ApiProperty({ type: 'integer' }) amount!: number;
  @ApiProperty() currency!: string;
  @ApiProperty({ format: 'date-time' }) posted_at!: string;
}

class TraceRow implements TracedRow {
  @ApiProperty() id!: string;
  @ApiProperty() category!: string;
  @ApiProperty() result!: string;
  @ApiProperty() currency!: string;
  @ApiProperty({ type: 'integer' }) gross!: number;
  @ApiProperty({ type: 'integer', nullable: true }) fee!: number | null;
  @ApiProperty({ type: String, nullable: true }) exchange_rate!: string | null;
  @ApiProperty({ type: String, nullable: true }) payout_id!: string | null;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
}

class TracePayout implements TracedPayout {
  @ApiProperty() id!: string;
  @ApiProperty() status!: string;
  @ApiProperty({ type: 'integer' }) amount!: number;
  @ApiProperty() currency!: string;
  @ApiProperty({ format: 'date' }) arrival_on!: string;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
}

class TraceException implements TracedException {
  @ApiProperty() id!: string;
  @ApiProperty() kind!: string;
  @ApiProperty() status!: string;
  @ApiProperty({ format: 'date-time' }) opened_at!: string;
}

class TraceDelivery implements DeliveryView {
  @ApiProperty() endpoint_id!: string;
  @ApiProperty() endpoint_origin!: string;

  @ApiProperty({ enum: ['pending', 'delivered', 'failed', 'canceled'] })
  status!: DeliveryView['status'];

  @ApiProperty({ type: 'integer' }) attempts!: number;

  @ApiProperty({ type: String, format: 'date-time', nullable: true })
  last_attempt_at!: string | null;

  @ApiProperty({ type: String, nullable: true }) last_error!: string | null;

  @ApiProperty({ type: String, format: 'date-time', nullable: true })
  next_attempt_at!: string | null;
}

class TraceEvent implements EventWithDeliveries {
  @ApiProperty() id!: string;
  @ApiProperty() type!: string;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiProperty({ type: Object, additionalProperties: true }) data!: object;
  @ApiProperty({ type: [TraceDelivery] }) deliveries!: TraceDelivery[];
}

export class PaymentTrace implements Trace {
  @ApiProperty() payment!: PaymentDto;
  @ApiProperty() tenant!: string;
  @ApiProperty() account!: string;
  @ApiProperty({ type: String, nullable: true }) charge_id!: string | null;

  @ApiProperty({ type: String, nullable: true, description: 'Why a person should look.' })
  flag!: string | null;

  @ApiProperty({ type: [TraceRequest] }) requests!: TraceRequest[];
  @ApiProperty({ type: [HistoryDto] }) steps!: HistoryDto[];

  @ApiProperty({ type: 'integer', description: 'From the middle of a very long history.' })
  steps_omitted!: number;

  @ApiProperty({ type: [RefundDto] }) refunds!: RefundDto[];
  @ApiProperty({ type: [DisputeDto] }) disputes!: DisputeDto[];
  @ApiProperty({ type: [TracePosting] }) postings!: TracePosting[];
  @ApiProperty({ type: [TraceRow] }) rows!: TraceRow[];
  @ApiProperty({ type: [TracePayout] }) payouts!: TracePayout[];
  @ApiProperty({ type: [TraceException] }) exceptions!: TraceException[];
  @ApiProperty({ type: [TraceEvent] }) events!: TraceEvent[];
}
