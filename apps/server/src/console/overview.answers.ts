import { ApiProperty } from '@nestjs/swagger';
import {
  AGE_BANDS,
  CHECK_STATUSES,
  type CurrencyStake,
  type DailyCheck,
  type DailyFees,
  type DailySales,
  type OpenCount,
  type Overview,
  type UnclearOperation,
} from '#books';
import { WAITS } from '#payments';
import { Verdict } from '../reconciliation/verdict.answer.js';

class OverviewCheck implements DailyCheck {
  @ApiProperty({ format: 'date' }) day!: string;

  @ApiProperty({
    enum: CHECK_STATUSES,
    description:
      "The verdict's once the day is final. Until then also `so_far`, `due`, `late`, or `before_start` of our payments.",
  })
  status!: DailyCheck['status'];

  @ApiProperty() verdict!: Verdict;
  @ApiProperty({ type: String, nullable: true }) run_id!: string | null;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) checked_at!: string | null;
  @ApiProperty({ type: 'integer' }) rows_read!: number;

  @ApiProperty({ type: 'integer', description: 'About money that moved on that day.' })
  open_exceptions!: number;

  @ApiProperty({ type: String, nullable: true }) error!: string | null;
}

class OverviewOpenCount implements OpenCount {
  @ApiProperty({ enum: WAITS }) waits_on!: OpenCount['waits_on'];
  @ApiProperty({ enum: AGE_BANDS }) age!: OpenCount['age'];
  @ApiProperty({ type: 'integer' }) count!: number;
}

class OverviewOperation implements UnclearOperation {
  @ApiProperty() id!: string;
  @ApiProperty() kind!: string;
  @ApiProperty() payment_id!: string;
  @ApiProperty({ type: 'integer' }) amount!: number;
  @ApiProperty() currency!: string;
  @ApiProperty({ type: String, nullable: true }) last_error!: string | null;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
}

class OverviewStake implements CurrencyStake {
  @ApiProperty() currency!: string;
  @ApiProperty({ type: 'integer' }) count!: number;
  @ApiProperty({ type: 'integer' }) at_stake!: number;
  @ApiProperty({ format: 'date-time' }) oldest_at!: string;
}

class OverviewSales implements DailySales {
  @ApiProperty({ format: 'date' }) day!: string;
  @ApiProperty({ description: "The shopper's." }) currency!: string;
  @ApiProperty({ type: 'integer' }) payments!: number;
  @ApiProperty({ type: 'integer' }) volume!: number;

  @ApiProperty({
    type: 'integer',
    description: 'Paid, after a call to Stripe or our own process failed.',
  })
  recovered_payments!: number;
}

class OverviewFees implements DailyFees {
  @ApiProperty({ format: 'date' }) day!: string;
  @ApiProperty({ description: 'The settlement currency.' }) currency!: string;
  @ApiProperty({ type: 'integer' }) fees!: number;
}

export class AccountOverview implements Overview {
  @ApiProperty({ format: 'date' }) today!: string;

  @ApiProperty({ type: [OverviewCheck], description: 'Oldest first, ending yesterday.' })
  checks!: OverviewCheck[];

  @ApiProperty({ type: [OverviewOpenCount] }) open_operations!: OverviewOpenCount[];
  @ApiProperty({ type: [OverviewOperation] }) oldest_unclear!: OverviewOperation[];
  @ApiProperty({ type: [OverviewStake] }) open_exceptions!: OverviewStake[];
  @ApiProperty({ type: [OverviewSales] }) sales!: OverviewSales[];
  @ApiProperty({ type: [OverviewFees] }) fees!: OverviewFees[];
}
