import {
  type HistoryDto,
  PAYMENT_STATUSES,
  type PaymentStatus,
  type PaymentDto,
  REFUND_STATUSES,
  type RefundStatus,
  type RefundDto,
} from '#payments';
import {
  BooleanMember,
  ChoiceMember,
  IntegerMember,
  NestedMember,
  nullable,
  RecordMember,
  TextMember,
  TimeMember,
} from '../openapi/members.js';
import { Failure } from './failure.answer.js';

export const amount = { description: "In Stripe's minor unit.", example: 1999 };
export const currency = { example: 'usd' };

export class Payment implements PaymentDto {
  @TextMember() id!: string;
  @ChoiceMember(['payment']) object!: 'payment';

  @ChoiceMember(PAYMENT_STATUSES, {
    description:
      '`pending` means not known yet. Only `succeeded`, `failed` and `canceled` are final.',
  })
  status!: PaymentStatus;

  @IntegerMember(amount) amount!: number;
  @IntegerMember() amount_captured!: number;
  @IntegerMember() amount_refunded!: number;

  @IntegerMember({ description: 'What is left after refunds, unfinished ones included.' })
  amount_refundable!: number;

  @TextMember(currency) currency!: string;
  @TextMember(nullable) reference!: string | null;
  @ChoiceMember(['automatic', 'manual']) capture_method!: 'automatic' | 'manual';
  @TextMember({ nullable: true, description: 'The PaymentIntent.' }) provider_id!: string | null;
  @TextMember(nullable) customer!: string | null;
  @TextMember(nullable) payment_method!: string | null;
  @TextMember(nullable) description!: string | null;
  @RecordMember('string') metadata!: Record<string, string>;
  @NestedMember(Failure, nullable) failure!: Failure | null;
  @TextMember(nullable) cancellation_reason!: string | null;

  @ChoiceMember(['capture', 'cancel'], {
    nullable: true,
    description: 'Asked for, with its outcome not known yet.',
  })
  open_operation!: 'capture' | 'cancel' | null;

  @TextMember(nullable) dispute_status!: string | null;

  @BooleanMember({ description: 'Finance has been asked to look, as when another amount moved.' })
  flagged!: boolean;

  @TimeMember() created_at!: string;

  @TimeMember({ optional: true, description: 'When it is cancelled if the shopper has not acted.' })
  expires_at?: string;

  @TextMember({
    optional: true,
    nullable: true,
    description: 'For Stripe.js, while the shopper must act. Never in a list. Do not store it.',
  })
  client_secret?: string | null;

  @RecordMember('anything', {
    optional: true,
    nullable: true,
    description: "The PaymentIntent's own, in `requires_action`.",
  })
  next_action?: object | null;
}

export class Refund implements RefundDto {
  @TextMember() id!: string;
  @ChoiceMember(['refund']) object!: 'refund';
  @TextMember() payment_id!: string;

  @ChoiceMember(REFUND_STATUSES, {
    description: '`pending` means not known yet. A refund that succeeded can still fail.',
  })
  status!: RefundStatus;

  @IntegerMember(amount) amount!: number;
  @TextMember(currency) currency!: string;
  @TextMember(nullable) reason!: string | null;
  @TextMember(nullable) provider_id!: string | null;

  @ChoiceMember(['api', 'provider'], { description: '`provider` if it was made at Stripe.' })
  origin!: 'api' | 'provider';

  @NestedMember(Failure, nullable) failure!: Failure | null;

  @BooleanMember({ description: 'A send may still land, and finance has been told.' })
  flagged!: boolean;

  @TimeMember() created_at!: string;
}

export class HistoryLine implements HistoryDto {
  @TextMember() id!: string;
  @TextMember(nullable) operation_id!: string | null;

  @ChoiceMember(['request', 'webhook', 'reconciler', 'finance', 'recovery'])
  actor!: HistoryDto['actor'];

  @TextMember({ example: 'confirm' }) step!: string;
  @ChoiceMember(['ok', 'refused', 'not_run', 'unknown']) result!: HistoryDto['result'];
  @TextMember(nullable) detail!: string | null;
  @TextMember(nullable) provider_request_id!: string | null;

  @ChoiceMember(PAYMENT_STATUSES, { description: "The payment's, after this step." })
  status!: PaymentStatus;

  @TimeMember() created_at!: string;
}
