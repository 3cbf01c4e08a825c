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
import {
  ChoiceMember,
  DayMember,
  IntegerMember,
  list,
  NestedMember,
  nullable,
  TextMember,
  TimeMember,
} from '../openapi/members.js';
import { Verdict } from '../reconciliation/verdict.answer.js';

class OverviewCheck implements DailyCheck {
  @DayMember() day!: string;

  @ChoiceMember(CHECK_STATUSES, {
    description:
      "The verdict's once the day is final. Until then also `so_far`, `due`, `late`, or `before_start` of our payments.",
  })
  status!: DailyCheck['status'];

  @NestedMember(Verdict) verdict!: Verdict;
  @TextMember(nullable) run_id!: string | null;
  @TimeMember(nullable) checked_at!: string | null;
  @IntegerMember() rows_read!: number;
  @IntegerMember({ description: 'About money that moved on that day.' }) open_exceptions!: number;
  @TextMember(nullable) error!: string | null;
}

class OverviewOpenCount implements OpenCount {
  @ChoiceMember(WAITS) waits_on!: OpenCount['waits_on'];
  @ChoiceMember(AGE_BANDS) age!: OpenCount['age'];
  @IntegerMember() count!: number;
}

class OverviewOperation implements UnclearOperation {
  @TextMember() id!: string;
  @TextMember() kind!: string;
  @TextMember() payment_id!: string;
  @IntegerMember() amount!: number;
  @TextMember() currency!: string;
  @TextMember(nullable) last_error!: string | null;
  @TimeMember() created_at!: string;
}

class OverviewStake implements CurrencyStake {
  @TextMember() currency!: string;
  @IntegerMember() count!: number;
  @IntegerMember() at_stake!: number;
  @TimeMember() oldest_at!: string;
}

class OverviewSales implements DailySales {
  @DayMember() day!: string;
  @TextMember({ description: "The shopper's." }) currency!: string;
  @IntegerMember() payments!: number;
  @IntegerMember() volume!: number;

  @IntegerMember({ description: 'Paid, after a call to Stripe or our own process failed.' })
  recovered_payments!: number;
}

class OverviewFees implements DailyFees {
  @DayMember() day!: string;
  @TextMember({ description: 'The settlement currency.' }) currency!: string;
  @IntegerMember() fees!: number;
}

export class AccountOverview implements Overview {
  @DayMember() today!: string;

  @NestedMember(OverviewCheck, { isArray: true, description: 'Oldest first, ending yesterday.' })
  checks!: OverviewCheck[];

  @NestedMember(OverviewOpenCount, list) open_operations!: OverviewOpenCount[];
  @NestedMember(OverviewOperation, list) oldest_unclear!: OverviewOperation[];
  @NestedMember(OverviewStake, list) open_exceptions!: OverviewStake[];
  @NestedMember(OverviewSales, list) sales!: OverviewSales[];
  @NestedMember(OverviewFees, list) fees!: OverviewFees[];
}
