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
import {
  BooleanMember,
  ChoiceMember,
  DayMember,
  IntegerMember,
  list,
  NestedMember,
  nullable,
  TextMember,
  TimeMember,
} from '../openapi/members.js';
import { CategoryTotal } from './books.answers.js';
import { Verdict } from './verdict.answer.js';
import { ExceptionStake } from './exception.answers.js';

class RollForward implements RollForwardView {
  @TextMember() currency!: string;
  @IntegerMember() opening!: number;
  @NestedMember(CategoryTotal, list) activity!: CategoryTotal[];
  @IntegerMember() net_activity!: number;
  @IntegerMember({ description: 'Less those that came back.' }) payouts!: number;
  @IntegerMember({ description: '`opening + net_activity - payouts`' }) closing!: number;
  @IntegerMember() payouts_in_transit!: number;
  @IntegerMember({ description: 'Within the activity. Above zero is a gain.' })
  exchange_differences!: number;
  @IntegerMember({ description: 'Within the activity: the gross of rows that are not explained.' })
  suspense!: number;
}

class TransitPayout implements TransitPayoutView {
  @TextMember() id!: string;
  @TextMember() currency!: string;
  @IntegerMember() amount!: number;
  @DayMember() arrival_on!: string;
}

class JournalEntry implements JournalEntryView {
  @TextMember() currency!: string;
  @TextMember() memo!: string;
  @TextMember({ example: 'provider_balance' }) debit!: JournalEntryView['debit'];
  @TextMember({ example: 'sales' }) credit!: JournalEntryView['credit'];
  @IntegerMember() amount!: number;
}

class ListedException implements ListedExceptionView {
  @TextMember() id!: string;
  @ChoiceMember(EXCEPTION_KINDS) kind!: ListedExceptionView['kind'];
  @IntegerMember() at_stake!: number;
  @TextMember() currency!: string;
  @DayMember() day!: string;
}

class OpenExceptions implements OpenExceptionsView {
  @NestedMember(ExceptionStake, { isArray: true, description: 'Of all of them, listed or not.' })
  totals!: ExceptionStake[];
  @NestedMember(ListedException, {
    isArray: true,
    description: `The largest ${MAX_LISTED_EXCEPTIONS}.`,
  })
  data!: ListedException[];
  @BooleanMember() has_more!: boolean;
}

export class Period implements PeriodView {
  @TextMember({ description: 'The month.', example: '2027-01' }) id!: string;
  @ChoiceMember(['period']) object!: 'period';
  @TextMember() account!: string;
  @ChoiceMember(['open', 'closed']) status!: PeriodView['status'];
  @TextMember() timezone!: string;
  @ChoiceMember(OPENING_SOURCES) opening_source!: PeriodView['opening_source'];
  @NestedMember(RollForward, list) balances!: RollForward[];
  @NestedMember(TransitPayout, list) in_transit!: TransitPayout[];
  @NestedMember(JournalEntry, list) journal!: JournalEntry[];
  @NestedMember(OpenExceptions, {
    nullable: true,
    description: 'Of this month or earlier. Null if version 0.1.0 closed the month.',
  })
  open_exceptions!: OpenExceptions | null;
  @NestedMember(Verdict) verdict!: Verdict;
  @TextMember({ isArray: true, description: 'Why it cannot be closed now.' }) blockers!: string[];
  @TextMember(nullable) closed_by!: string | null;
  @TimeMember(nullable) closed_at!: string | null;
  @TextMember({ description: 'Of the figures: as shown while it is open, and then as frozen.' })
  sha256!: string;
  @TextMember({ nullable: true, description: 'Null for the first month closed, and while open.' })
  previous_chain_sha256!: string | null;
  @TextMember({ nullable: true, description: 'Of this close and, through it, of all before it.' })
  chain_sha256!: string | null;
}
