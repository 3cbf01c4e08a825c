import { ApiProperty } from '@nestjs/swagger';
import {
  type BalanceProof as BalanceProofView,
  type CurrencyProof as CurrencyProofView,
  type OpenDay as OpenDayView,
  type ReadFigures as ReadFiguresView,
  RUN_PHASES,
  RUN_SOURCES,
  type RunDetail,
  type RunPhase,
  type RunRowView,
  type RunSource,
  type RunView,
} from '#books';
import { type Layout, LAYOUTS } from '#providers';
import { BalanceRow, CategoryTotal, Money, Total } from './books.answers.js';
import { Verdict } from './verdict.answer.js';

class RunWindow {
  @ApiProperty({ format: 'date' }) from!: string;
  @ApiProperty({ format: 'date', description: 'Included.' }) to!: string;
  @ApiProperty() timezone!: string;
  @ApiProperty({ format: 'date-time' }) starts_at!: string;
  @ApiProperty({ format: 'date-time', description: 'Left out.' }) ends_at!: string;
}

class RunFile {
  @ApiProperty({ type: String, nullable: true }) name!: string | null;
  @ApiProperty({ enum: LAYOUTS }) layout!: Layout;
  @ApiProperty() sha256!: string;
  @ApiProperty({ type: 'integer' }) bytes!: number;
}

class RunProgress {
  @ApiProperty({ enum: RUN_PHASES }) phase!: RunPhase;
  @ApiProperty({ type: 'integer' }) rows_read!: number;
  @ApiProperty({ type: 'integer' }) rows_checked!: number;
}

class ExchangeDifference {
  @ApiProperty() currency!: string;
  @ApiProperty({ type: 'integer', description: 'Above zero is a gain.' }) amount!: number;
}

class PayoutShare {
  @ApiProperty() id!: string;
  @ApiProperty() currency!: string;
  @ApiProperty({ type: 'integer' }) rows!: number;
  @ApiProperty({ type: 'integer' }) net!: number;

  @ApiProperty({
    type: 'integer',
    nullable: true,
    description: 'What was paid, if the run saw that too.',
  })
  amount!: number | null;
}

class CurrencyProof implements CurrencyProofView {
  @ApiProperty() currency!: string;
  @ApiProperty({ type: 'integer' }) opening!: number;
  @ApiProperty({ type: 'integer', description: 'The net of the rows in the books.' }) rows!: number;

  @ApiProperty({ type: 'integer', description: "Stripe's balance, less the rows since." })
  provider!: number;

  @ApiProperty({ type: 'integer', description: '`provider - opening - rows`' }) gap!: number;
}

class BalanceProof implements BalanceProofView {
  @ApiProperty({ format: 'date', description: "It can be before the run's own days." })
  from!: string;

  @ApiProperty({ format: 'date', description: 'Included.' }) to!: string;
  @ApiProperty({ type: [CurrencyProof] }) currencies!: CurrencyProof[];
}

class OpenDay implements OpenDayView {
  @ApiProperty({ format: 'date' }) day!: string;
  @ApiProperty({ type: 'integer' }) count!: number;
}

class ReadFigures implements ReadFiguresView {
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiProperty() category!: string;
  @ApiProperty() currency!: string;
  @ApiProperty({ type: 'integer' }) gross!: number;
  @ApiProperty({ type: 'integer', nullable: true }) fee!: number | null;
  @ApiProperty({ type: 'integer', nullable: true }) net!: number | null;
}

export class Run extends Verdict implements RunView {
  @ApiProperty() id!: string;
  @ApiProperty({ enum: ['run'] }) object!: 'run';
  @ApiProperty() account!: string;
  @ApiProperty({ enum: RUN_SOURCES }) source!: RunSource;

  @ApiProperty({ type: String, nullable: true, description: 'Why it is incomplete.' })
  error!: string | null;

  @ApiProperty({ type: RunWindow, nullable: true }) window!: RunWindow | null;
  @ApiProperty({ type: String, nullable: true }) payout_id!: string | null;
  @ApiProperty({ type: RunFile, nullable: true }) file!: RunFile | null;
  @ApiProperty() progress!: RunProgress;

  @ApiProperty({
    type: 'integer',
    description: 'The sum of `matched`, `external`, `classified`, `unidentified` and `unmatched`.',
  })
  provider_rows!: number;

  @ApiProperty({ type: 'integer' }) matched!: number;

  @ApiProperty({
    type: 'integer',
    description: "Other systems' rows, and history before our start.",
  })
  external!: number;

  @ApiProperty({ type: 'integer', description: 'Fees, reserves, payouts and the like.' })
  classified!: number;

  @ApiProperty({ type: 'integer', description: 'Rows of a file that does not say what they are.' })
  unidentified!: number;

  @ApiProperty({ type: 'integer', description: 'Rows that have an exception.' }) unmatched!: number;

  @ApiProperty({
    type: 'integer',
    description: 'Items that straddle the cut-off or are still settling.',
  })
  timing!: number;

  @ApiProperty({
    type: Object,
    additionalProperties: { type: 'integer' },
    description: 'Its `differences` when it ended.',
  })
  found!: RunView['found'];

  @ApiProperty({ type: BalanceProof, nullable: true, description: 'Null if it made no day final.' })
  balance!: BalanceProof | null;

  @ApiProperty({ type: [Money] }) totals!: Money[];
  @ApiProperty({ type: [CategoryTotal] }) totals_by_category!: CategoryTotal[];
  @ApiProperty({ type: [Total] }) external_totals!: Total[];
  @ApiProperty({ type: [ExchangeDifference] }) exchange_differences!: ExchangeDifference[];
  @ApiProperty({ type: [PayoutShare] }) payouts!: PayoutShare[];

  @ApiProperty({
    type: [String],
    description: 'What the run could not prove, and anything else to know.',
  })
  notes!: string[];

  @ApiProperty({ description: 'A person, `schedule` or `command`.' }) started_by!: string;
  @ApiProperty({ format: 'date-time' }) started_at!: string;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) finished_at!: string | null;

  @ApiProperty({
    type: String,
    format: 'date-time',
    nullable: true,
    description: 'When an incomplete run resumes by itself.',
  })
  retry_at!: string | null;
}

export class RunInContext extends Run implements RunDetail {
  @ApiProperty({ type: [OpenDay], description: 'Open exceptions that do not concern it.' })
  open_elsewhere!: OpenDay[];
}

export class RunRow implements RunRowView {
  @ApiProperty({ description: 'Its place in the run, from 1.' }) id!: string;
  @ApiProperty() transaction_id!: string;
  @ApiProperty({ description: "What the run's totals hold." }) read!: ReadFigures;

  @ApiProperty({
    type: BalanceRow,
    nullable: true,
    description: 'As the books now hold it, if they do.',
  })
  row!: BalanceRow | null;

  @ApiProperty({ type: String, nullable: true, description: 'How `row` differs from `read`.' })
  changed_since!: string | null;
}
