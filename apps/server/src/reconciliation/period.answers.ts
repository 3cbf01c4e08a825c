import { ApiProperty } from '@nestjs/swagger';
import {
  EXCEPTION_KINDS,
  type JournalEntry as JournalEntryView,
  type ListedException as ListedExceptionView,
  MAX_LISTED_EXCEPTIONS,
  type OpenExceptions as OpenExceptionsView,
  OPENING_SOURCES,
  type PeriodView,
  type RollForward as RollForwardView,
  type TransitPayout as TransitPayoutView,
} from '#books';
import { CategoryTotal } from './books.answers.js';
import { Verdict } from './verdict.answer.js';
import { ExceptionStake } from './exception.answers.js';

class RollForward implements RollForwardView {
  @ApiProperty() currency!: string;
  @ApiProperty({ type: 'integer' }) opening!: number;
  @ApiProperty({ type: [CategoryTotal] }) activity!: CategoryTotal[];
  @ApiProperty({ type: 'integer' }) net_activity!: number;
  @ApiProperty({ type: 'integer', description: 'Less those that came back.' }) payouts!: number;

  @ApiProperty({ type: 'integer', description: '`opening + net_activity - payouts`' })
  closing!: number;

  @ApiProperty({ type: 'integer' }) payouts_in_transit!: number;

  @ApiProperty({ type: 'integer', description: 'Within the activity. Above zero is a gain.' })
  exchange_differences!: number;

  @ApiProperty({
    type: 'integer',
    description: 'Within the activity: the gross of rows that are not explained.',
  })
  suspense!: number;
}

class TransitPayout implements TransitPayoutView {
  @ApiProperty() id!: string;
  @ApiProperty() currency!: string;
  @ApiProperty({ type: 'integer' }) amount!: number;
  @ApiProperty({ format: 'date' }) arrival_on!: string;
}

class JournalEntry implements JournalEntryView {
  @ApiProperty() currency!: string;
  @ApiProperty() memo!: string;
  @ApiProperty({ type: String, example: 'provider_balance' }) debit!: JournalEntryView['debit'];
  @ApiProperty({ type: String, example: 'sales' }) credit!: JournalEntryView['credit'];
  @ApiProperty({ type: 'integer' }) amount!: number;
}

class ListedException implements ListedExceptionView {
  @ApiProperty() id!: string;
  @ApiProperty({ enum: EXCEPTION_KINDS }) kind!: ListedExceptionView['kind'];
  @ApiProperty({ type: 'integer' }) at_stake!: number;
  @ApiProperty() currency!: string;
  @ApiProperty({ format: 'date' }) day!: string;
}

class OpenExceptions implements OpenExceptionsView {
  @ApiProperty({ type: [ExceptionStake], description: 'Of all of them, listed or not.' })
  totals!: ExceptionStake[];

  @ApiProperty({ type: [ListedException], description: `The largest ${MAX_LISTED_EXCEPTIONS}.` })
  data!: ListedException[];

  @ApiProperty() has_more!: boolean;
}

export class Period implements PeriodView {
  @ApiProperty({ description: 'The month.', example: '2027-01' }) id!: string;
  @ApiProperty({ enum: ['period'] }) object!: 'period';
  @ApiProperty() account!: string;
  @ApiProperty({ enum: ['open', 'closed'] }) status!: PeriodView['status'];
  @ApiProperty() timezone!: string;
  @ApiProperty({ enum: OPENING_SOURCES }) opening_source!: PeriodView['opening_source'];
  @ApiProperty({ type: [RollForward] }) balances!: RollForward[];
  @ApiProperty({ type: [TransitPayout] }) in_transit!: TransitPayout[];
  @ApiProperty({ type: [JournalEntry] }) journal!: JournalEntry[];

  @ApiProperty({
    type: OpenExceptions,
    nullable: true,
    description: 'Of this month or earlier. Null if version 0.1.0 closed the month.',
  })
  open_exceptions!: OpenExceptions | null;

  @ApiProperty() verdict!: Verdict;
  @ApiProperty({ type: [String], description: 'Why it cannot be closed now.' }) blockers!: string[];
  @ApiProperty({ type: String, nullable: true }) closed_by!: string | null;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) closed_at!: string | null;

  @ApiProperty({ description: 'Of the figures: as shown while it is open, and then as frozen.' })
  sha256!: string;

  @ApiProperty({
    type: String,
    nullable: true,
    description: 'Null for the first month closed, and while open.',
  })
  previous_chain_sha256!: string | null;

  @ApiProperty({
    type: String,
    nullable: true,
    description: 'Of this close and, through it, of all before it.',
  })
  chain_sha256!: string | null;
}
