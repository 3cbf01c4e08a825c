import { ApiProperty, ApiSchema } from '@nestjs/swagger';

const HIT_TYPES = ['payment', 'payout', 'run', 'exception', 'row'] as const;

@ApiSchema({ name: 'SearchHit' })
export class SearchHitDto {
  @ApiProperty({
    enum: HIT_TYPES,
    description: 'A `row` is a balance transaction of no payment of ours.',
  })
  type!: (typeof HIT_TYPES)[number];

  @ApiProperty() id!: string;
  @ApiProperty() account!: string;
  /** A payment's reference, an exception's kind, or a row's category. */
  @ApiProperty({ type: String, nullable: true }) label!: string | null;
  @ApiProperty() status!: string;
  @ApiProperty({ type: 'integer', nullable: true }) amount!: number | null;
  @ApiProperty({ type: String, nullable: true }) currency!: string | null;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
}
