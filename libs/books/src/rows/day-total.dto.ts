import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import type { Book } from '#ledger';
import { CategoryTotal } from './totals.js';
import { ROW_RESULTS, type RowResult } from './row.entity.js';

@ApiSchema({ name: 'DayTotal' })
export class DayTotalDto extends CategoryTotal {
  @ApiProperty({ format: 'date' }) day!: string;
  @ApiProperty({ enum: ROW_RESULTS }) result!: RowResult;
  @ApiProperty({ type: String, example: 'sales' }) book!: Book;
  @ApiProperty({ type: 'integer' }) exchange_difference!: number;
}
