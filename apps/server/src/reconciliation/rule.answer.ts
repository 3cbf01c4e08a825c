import { ApiProperty } from '@nestjs/swagger';
import type { RuleView } from '#books';

export class Rule implements RuleView {
  @ApiProperty() id!: string;
  @ApiProperty({ enum: ['rule'] }) object!: 'rule';
  @ApiProperty() account!: string;
  @ApiProperty() name!: string;
  @ApiProperty({ example: 'transfer' }) category!: string;
  @ApiProperty() currency!: string;

  @ApiProperty({ type: 'integer', description: 'For each row, in either direction.' })
  max_amount!: number;

  @ApiProperty({ type: String, example: 'other_activity' }) book!: RuleView['book'];
  @ApiProperty() reason!: string;
  @ApiProperty() created_by!: string;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiProperty({ type: String, nullable: true }) revoked_by!: string | null;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) revoked_at!: string | null;
}
