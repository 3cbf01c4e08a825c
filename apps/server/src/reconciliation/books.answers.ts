import {
  type CategoryTotal as CategoryTotalView,
  type DayView,
  type PayoutView,
  ROW_RESULTS,
  type RowView,
  TIE_OUTS,
} from '#books';
import {
  ChoiceMember,
  DayMember,
  IntegerMember,
  NestedMember,
  nullable,
  TextMember,
  TimeMember,
} from '../openapi/members.js';
import { Verdict } from './verdict.answer.js';

export class Money {
  @TextMember({ example: 'usd' }) currency!: string;
  @IntegerMember({ description: "In Stripe's minor unit, as all amounts are." }) gross!: number;
  @IntegerMember() fee!: number;
  @IntegerMember() net!: number;
}

export class Total extends Money {
  @IntegerMember() rows!: number;
}

export class CategoryTotal extends Total implements CategoryTotalView {
  @TextMember({ description: "Stripe's reporting category.", example: 'charge' }) category!: string;
}

export class DayTotal extends CategoryTotal implements DayView {
  @DayMember() day!: string;
  @ChoiceMember(ROW_RESULTS) result!: DayView['result'];
  @TextMember({ example: 'sales' }) book!: DayView['book'];
  @IntegerMember() exchange_difference!: number;
}

export class BalanceRow implements RowView {
  @TextMember({ description: "The balance transaction's id." }) id!: string;
  @TimeMember() created_at!: string;

  @DayMember({
    nullable: true,
    description: 'The business day that counts it. Null while only a file vouches for it.',
  })
  booked_on!: string | null;

  @TextMember() category!: string;
  @TextMember({ description: 'The settlement currency.' }) currency!: string;
  @IntegerMember() gross!: number;
  @IntegerMember({ nullable: true, description: 'Null while it is not known.' }) fee!:
    number | null;
  @IntegerMember(nullable) net!: number | null;

  @IntegerMember({
    nullable: true,
    description:
      'The part of `gross` due to the rate moving since the charge. Null while it is not known.',
  })
  exchange_difference!: number | null;

  @IntegerMember(nullable) customer_amount!: number | null;
  @TextMember(nullable) customer_currency!: string | null;
  @TextMember(nullable) description!: string | null;
  @TextMember(nullable) source_id!: string | null;
  @TextMember(nullable) payout_id!: string | null;
  @ChoiceMember(ROW_RESULTS) result!: RowView['result'];
  @TextMember({ description: 'Its book in the journal.', example: 'sales' }) book!: RowView['book'];
  @TextMember({ nullable: true, description: 'The rule that accepted it.' }) rule_id!:
    string | null;
  @TextMember(nullable) payment_id!: string | null;
  @TextMember({ nullable: true, description: 'Our payment, refund or dispute.' }) record_id!:
    string | null;
}

export class Payout implements PayoutView {
  @TextMember() id!: string;
  @ChoiceMember(['payout']) object!: 'payout';
  @TextMember() account!: string;
  @IntegerMember() amount!: number;
  @TextMember() currency!: string;
  @TextMember({
    description: 'As at Stripe: `pending`, `in_transit`, `paid`, `failed` or `canceled`.',
  })
  status!: string;
  @ChoiceMember(TIE_OUTS) tie_out!: PayoutView['tie_out'];
  @TextMember({ description: '`tie_out` in a sentence.' }) explanation!: string;
  @NestedMember(Verdict) verdict!: Verdict;
  @IntegerMember() rows!: number;
  @IntegerMember({ nullable: true, description: 'Null unless Stripe lists its rows.' }) rows_net!:
    number | null;
  @NestedMember(CategoryTotal, { isArray: true }) totals_by_category!: CategoryTotal[];
  @TextMember(nullable) failure!: string | null;
  @DayMember() arrival_on!: string;
  @TimeMember() created_at!: string;
}
