import {
  type BalanceProof as BalanceProofView,
  type CurrencyProof as CurrencyProofView,
  type Layout,
  LAYOUTS,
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
import {
  ChoiceMember,
  DayMember,
  IntegerMember,
  list,
  NestedMember,
  nullable,
  RecordMember,
  TextMember,
  TimeMember,
} from '../openapi/members.js';
import { BalanceRow, CategoryTotal, Money, Total } from './books.answers.js';
import { Verdict } from './verdict.answer.js';

class RunWindow {
  @DayMember() from!: string;
  @DayMember({ description: 'Included.' }) to!: string;
  @TextMember() timezone!: string;
  @TimeMember() starts_at!: string;
  @TimeMember({ description: 'Left out.' }) ends_at!: string;
}

class RunFile {
  @TextMember(nullable) name!: string | null;
  @ChoiceMember(LAYOUTS) layout!: Layout;
  @TextMember() sha256!: string;
  @IntegerMember() bytes!: number;
}

class RunProgress {
  @ChoiceMember(RUN_PHASES) phase!: RunPhase;
  @IntegerMember() rows_read!: number;
  @IntegerMember() rows_checked!: number;
}

class ExchangeDifference {
  @TextMember() currency!: string;
  @IntegerMember({ description: 'Above zero is a gain.' }) amount!: number;
}

class PayoutShare {
  @TextMember() id!: string;
  @TextMember() currency!: string;
  @IntegerMember() rows!: number;
  @IntegerMember() net!: number;
  @IntegerMember({ nullable: true, description: 'What was paid, if the run saw that too.' })
  amount!: number | null;
}

class CurrencyProof implements CurrencyProofView {
  @TextMember() currency!: string;
  @IntegerMember() opening!: number;
  @IntegerMember({ description: 'The net of the rows in the books.' }) rows!: number;
  @IntegerMember({ description: "Stripe's balance, less the rows since." }) provider!: number;
  @IntegerMember({ description: '`provider - opening - rows`' }) gap!: number;
}

class BalanceProof implements BalanceProofView {
  @DayMember({ description: "It can be before the run's own days." }) from!: string;
  @DayMember({ description: 'Included.' }) to!: string;
  @NestedMember(CurrencyProof, list) currencies!: CurrencyProof[];
}

class OpenDay implements OpenDayView {
  @DayMember() day!: string;
  @IntegerMember() count!: number;
}

class ReadFigures implements ReadFiguresView {
  @TimeMember() created_at!: string;
  @TextMember() category!: string;
  @TextMember() currency!: string;
  @IntegerMember() gross!: number;
  @IntegerMember(nullable) fee!: number | null;
  @IntegerMember(nullable) net!: number | null;
}

export class Run extends Verdict implements RunView {
  @TextMember() id!: string;
  @ChoiceMember(['run']) object!: 'run';
  @TextMember() account!: string;
  @ChoiceMember(RUN_SOURCES) source!: RunSource;
  @TextMember({ nullable: true, description: 'Why it is incomplete.' }) error!: string | null;
  @NestedMember(RunWindow, nullable) window!: RunWindow | null;
  @TextMember(nullable) payout_id!: string | null;
  @NestedMember(RunFile, nullable) file!: RunFile | null;
  @NestedMember(RunProgress) progress!: RunProgress;

  @IntegerMember({
    description: 'The sum of `matched`, `external`, `classified`, `unidentified` and `unmatched`.',
  })
  provider_rows!: number;

  @IntegerMember() matched!: number;
  @IntegerMember({ description: "Other systems' rows, and history before our start." })
  external!: number;
  @IntegerMember({ description: 'Fees, reserves, payouts and the like.' }) classified!: number;
  @IntegerMember({ description: 'Rows of a file that does not say what they are.' })
  unidentified!: number;
  @IntegerMember({ description: 'Rows that have an exception.' }) unmatched!: number;
  @IntegerMember({ description: 'Items that straddle the cut-off or are still settling.' })
  timing!: number;
  @RecordMember('integer', { description: 'Its `differences` when it ended.' })
  found!: RunView['found'];
  @NestedMember(BalanceProof, { nullable: true, description: 'Null if it made no day final.' })
  balance!: BalanceProof | null;
  @NestedMember(Money, list) totals!: Money[];
  @NestedMember(CategoryTotal, list) totals_by_category!: CategoryTotal[];
  @NestedMember(Total, list) external_totals!: Total[];
  @NestedMember(ExchangeDifference, list) exchange_differences!: ExchangeDifference[];
  @NestedMember(PayoutShare, list) payouts!: PayoutShare[];
  @TextMember({
    isArray: true,
    description: 'What the run could not prove, and anything else to know.',
  })
  notes!: string[];
  @TextMember({ description: 'A person, `schedule` or `command`.' }) started_by!: string;
  @TimeMember() started_at!: string;
  @TimeMember(nullable) finished_at!: string | null;
  @TimeMember({ nullable: true, description: 'When an incomplete run resumes by itself.' })
  retry_at!: string | null;
}

export class RunInContext extends Run implements RunDetail {
  @NestedMember(OpenDay, { isArray: true, description: 'Open exceptions that do not concern it.' })
  open_elsewhere!: OpenDay[];
}

export class RunRow implements RunRowView {
  @TextMember({ description: 'Its place in the run, from 1.' }) id!: string;
  @TextMember() transaction_id!: string;
  @NestedMember(ReadFigures, { description: "What the run's totals hold." }) read!: ReadFigures;
  @NestedMember(BalanceRow, {
    nullable: true,
    description: 'As the books now hold it, if they do.',
  })
  row!: BalanceRow | null;
  @TextMember({ nullable: true, description: 'How `row` differs from `read`.' }) changed_since!:
    string | null;
}
