import { ApiProperty } from '@nestjs/swagger';
import {
  type CategoryTotal as CategoryTotalView,
  type DayView,
  type PayoutView,
  ROW_RESULTS,
  type RowView,
  TIE_OUTS,
} from '#books';
import { Verdict } from './verdict.answer.js';

export class Money {
  @ApiProperty({ example: 'usd' }) currency!: string;

  @ApiProperty({ type: 'integer', description: "In Stripe's minor unit, as all amounts are." })
  gross!: number;

  @ApiProperty({ type: 'integer' }) fee!: number;
  @ApiProperty({ type: 'integer' }) net!: number;
}

export class Total extends Money {
  @ApiProperty({ type: 'integer' }) rows!: number;
}

export class CategoryTotal extends Total implements CategoryTotalView {
  @ApiProperty({ description: "Stripe's reporting category.", example: 'charge' })
  category!: string;
}

export class DayTotal extends CategoryTotal implements DayView {
  @ApiProperty({ format: 'date' }) day!: string;
  @ApiProperty({ enum: ROW_RESULTS }) result!: DayView['result'];
  @ApiProperty({ type: String, example: 'sales' }) book!: DayView['book'];
  @ApiProperty({ type: 'integer' }) exchange_difference!: number;
}

export class BalanceRow implements RowView {
  @ApiProperty({ description: "The balance transaction's id." }) id!: string;
  @ApiProperty({ format: 'date-time' }) created_at!: string;

  @ApiProperty({
    type: String,
    format: 'date',
    nullable: true,
    description: 'The business day that counts it. Null while only a file vouches for it.',
  })
  booked_on!: string | null;

  @ApiProperty() category!: string;
  @ApiProperty({ description: 'The settlement currency.' }) currency!: string;
  @ApiProperty({ type: 'integer' }) gross!: number;

  @ApiProperty({ type: 'integer', nullable: true, description: 'Null while it is not known.' })
  fee!: number | null;

  @ApiProperty({ type: 'integer', nullable: true }) net!: number | null;

  @ApiProperty({
    type: 'integer',
    nullable: true,
    description:
      'The part of `gross` due to the rate moving since the charge. Null while it is not known.',
  })
  exchange_difference!: number | null;

  @ApiProperty({ type: 'integer', nullable: true }) customer_amount!: number | null;
  @ApiProperty({ type: String, nullable: true }) customer_currency!: string | null;
  @ApiProperty({ type: String, nullable: true }) description!: string | null;
  @ApiProperty({ type: String, nullable: true }) source_id!: string | null;
  @ApiProperty({ type: String, nullable: true }) payout_id!: string | null;
  @ApiProperty({ enum: ROW_RESULTS }) result!: RowView['result'];

  @ApiProperty({ type: String, description: 'Its book in the journal.', example: 'sales' })
  book!: RowView['book'];

  @ApiProperty({ type: String, nullable: true, description: 'The rule that accepted it.' })
  rule_id!: string | null;

  @ApiProperty({ type: String, nullable: true }) payment_id!: string | null;

  @ApiProperty({ type: String, nullable: true, description: 'Our payment, refund or dispute.' })
  record_id!: string | null;
}

export class Payout implements PayoutView {
  @ApiProperty() id!: string;
  @ApiProperty({ enum: ['payout'] }) object!: 'payout';
  @ApiProperty() account!: string;
  @ApiProperty({ type: 'integer' }) amount!: number;
  @ApiProperty() currency!: string;

  @ApiProperty({
    description: 'As at Stripe: `pending`, `in_transit`, `paid`, `failed` or `canceled`.',
  })
  status!: string;

  @ApiProperty({ enum: TIE_OUTS }) tie_out!: PayoutView['tie_out'];
  @ApiProperty({ description: '`tie_out` in a sentence.' }) explanation!: string;
  @ApiProperty() verdict!: Verdict;
  @ApiProperty({ type: 'integer' }) rows!: number;

  @ApiProperty({
    type: 'integer',
    nullable: true,
    description: 'Null unless Stripe lists its rows.',
  })
  rows_net!: number | null;

  @ApiProperty({ type: [CategoryTotal] }) totals_by_category!: CategoryTotal[];
  @ApiProperty({ type: String, nullable: true }) failure!: string | null;
  @ApiProperty({ format: 'date' }) arrival_on!: string;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
}
