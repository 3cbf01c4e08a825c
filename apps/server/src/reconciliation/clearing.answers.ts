import {
  type ClearingAge as ClearingAgeView,
  type ClearingBalance as ClearingBalanceView,
  type ClearingItem as ClearingItemView,
  type ClearingView,
  MAX_CLEARING_ITEMS,
  MOVEMENT_KINDS,
} from '#books';
import {
  ChoiceMember,
  IntegerMember,
  list,
  NestedMember,
  TextMember,
  TimeMember,
} from '../openapi/members.js';

class ClearingAge implements ClearingAgeView {
  @IntegerMember() from_days!: number;
  @IntegerMember({ nullable: true, description: 'Left out of the band.' }) until_days!:
    number | null;
  @IntegerMember() count!: number;
  @IntegerMember() amount!: number;
}

class ClearingBalance implements ClearingBalanceView {
  @TextMember() currency!: string;
  @IntegerMember({ description: "The ledger's `provider_clearing`." }) balance!: number;
  @IntegerMember() count!: number;
  @NestedMember(ClearingAge, list) ages!: ClearingAge[];
  @IntegerMember({ description: 'The balance less its `ages`. Zero in sound books.' })
  unitemised!: number;
}

class ClearingItem implements ClearingItemView {
  @TextMember() payment_id!: string;
  @TextMember({ description: "The payment, the refund, or a dispute's row." }) source_id!: string;
  @ChoiceMember(MOVEMENT_KINDS) kind!: ClearingItemView['kind'];
  @IntegerMember({ description: 'Below zero for money that went out.' }) amount!: number;
  @TextMember() currency!: string;
  @TimeMember() posted_at!: string;
}

export class ClearingBook implements ClearingView {
  @ChoiceMember(['clearing']) object!: 'clearing';
  @TextMember() account!: string;
  @NestedMember(ClearingBalance, list) balances!: ClearingBalance[];
  @NestedMember(ClearingItem, { isArray: true, description: `Up to ${MAX_CLEARING_ITEMS}.` })
  oldest!: ClearingItem[];
}
