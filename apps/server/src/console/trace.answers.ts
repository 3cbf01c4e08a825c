import type { DeliveryView, EventWithDeliveries } from '#events';
import {
  type Hit,
  HIT_TYPES,
  type Trace,
  type TracedException,
  type TracedPayout,
  type TracedPosting,
  type TracedRequest,
  type TracedRow,
} from '#books';
import {
  BooleanMember,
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
import { Dispute } from '../payments/dispute.answer.js';
import { HistoryLine, Payment, Refund } from '../payments/payment.answers.js';

export class SearchHit implements Hit {
  @ChoiceMember(HIT_TYPES, {
    description: 'A `row` is a balance transaction of no payment of ours.',
  })
  type!: Hit['type'];

  @TextMember() id!: string;
  @TextMember() account!: string;
  @TextMember(nullable) label!: string | null;
  @TextMember() status!: string;
  @IntegerMember(nullable) amount!: number | null;
  @TextMember(nullable) currency!: string | null;
  @TimeMember() created_at!: string;
}

class TraceRequest implements TracedRequest {
  @TextMember() id!: string;
  @TextMember() kind!: string;
  @TextMember() subject_id!: string;
  @TextMember(nullable) idempotency_key!: string | null;
  @BooleanMember() from_browser!: boolean;
  @TimeMember() created_at!: string;
}

class TracePosting implements TracedPosting {
  @TextMember() kind!: string;
  @TextMember() from_book!: string;
  @TextMember() to_book!: string;
  @IntegerMember() amount!: number;
  @TextMember() currency!: string;
  @TimeMember() posted_at!: string;
}

class TraceRow implements TracedRow {
  @TextMember() id!: string;
  @TextMember() category!: string;
  @TextMember() result!: string;
  @TextMember() currency!: string;
  @IntegerMember() gross!: number;
  @IntegerMember(nullable) fee!: number | null;
  @TextMember(nullable) exchange_rate!: string | null;
  @TextMember(nullable) payout_id!: string | null;
  @TimeMember() created_at!: string;
}

class TracePayout implements TracedPayout {
  @TextMember() id!: string;
  @TextMember() status!: string;
  @IntegerMember() amount!: number;
  @TextMember() currency!: string;
  @DayMember() arrival_on!: string;
  @TimeMember() created_at!: string;
}

class TraceException implements TracedException {
  @TextMember() id!: string;
  @TextMember() kind!: string;
  @TextMember() status!: string;
  @TimeMember() opened_at!: string;
}

class TraceDelivery implements DeliveryView {
  @TextMember() endpoint_id!: string;
  @TextMember() endpoint_origin!: string;
  @ChoiceMember(['pending', 'delivered', 'failed', 'canceled']) status!: DeliveryView['status'];
  @IntegerMember() attempts!: number;
  @TimeMember(nullable) last_attempt_at!: string | null;
  @TextMember(nullable) last_error!: string | null;
  @TimeMember(nullable) next_attempt_at!: string | null;
}

class TraceEvent implements EventWithDeliveries {
  @TextMember() id!: string;
  @TextMember() type!: string;
  @TimeMember() created_at!: string;
  @RecordMember('anything') data!: object;
  @NestedMember(TraceDelivery, list) deliveries!: TraceDelivery[];
}

export class PaymentTrace implements Trace {
  @NestedMember(Payment) payment!: Payment;
  @TextMember() tenant!: string;
  @TextMember() account!: string;
  @TextMember(nullable) charge_id!: string | null;
  @TextMember({ nullable: true, description: 'Why a person should look.' }) flag!: string | null;
  @NestedMember(TraceRequest, list) requests!: TraceRequest[];
  @NestedMember(HistoryLine, list) steps!: HistoryLine[];
  @IntegerMember({ description: 'From the middle of a very long history.' }) steps_omitted!: number;
  @NestedMember(Refund, list) refunds!: Refund[];
  @NestedMember(Dispute, list) disputes!: Dispute[];
  @NestedMember(TracePosting, list) postings!: TracePosting[];
  @NestedMember(TraceRow, list) rows!: TraceRow[];
  @NestedMember(TracePayout, list) payouts!: TracePayout[];
  @NestedMember(TraceException, list) exceptions!: TraceException[];
  @NestedMember(TraceEvent, list) events!: TraceEvent[];
}
