import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import { Verdict, VERDICT_STATUSES } from './verdict.js';

const CHECK_STATUSES = [...VERDICT_STATUSES, 'so_far', 'due', 'late', 'before_start'] as const;

/** One business day's verdict, with the run behind it. */
@ApiSchema({ name: 'OverviewCheck' })
export class DailyCheckDto {
  @ApiProperty({ format: 'date' }) day!: string;

  @ApiProperty({
    enum: CHECK_STATUSES,
    description:
      "The verdict's once the day is final. Until then also `so_far`, `due`, `late`, or `before_start` of our payments.",
  })
  status!: (typeof CHECK_STATUSES)[number];

  @ApiProperty() verdict!: Verdict;
  @ApiProperty({ type: String, nullable: true }) run_id!: string | null;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) checked_at!: string | null;
  @ApiProperty({ type: 'integer' }) rows_read!: number;

  @ApiProperty({ type: 'integer', description: 'About money that moved on that day.' })
  open_exceptions!: number;

  @ApiProperty({ type: String, nullable: true }) error!: string | null;
}
