import type { DisputeDto } from '#payments';
import {
  BooleanMember,
  ChoiceMember,
  IntegerMember,
  TextMember,
  TimeMember,
} from '../openapi/members.js';
import { amount, currency } from './payment.answers.js';

export class Dispute implements DisputeDto {
  @TextMember() id!: string;
  @ChoiceMember(['dispute']) object!: 'dispute';
  @TextMember() payment_id!: string;
  @TextMember({ description: "Stripe's own.", example: 'needs_response' }) status!: string;
  @TextMember() reason!: string;
  @IntegerMember(amount) amount!: number;
  @IntegerMember({
    description: 'Withdrawn less returned so far, in minor units and without fees.',
    example: 1999,
  })
  amount_lost!: number;
  @TextMember(currency) currency!: string;
  @BooleanMember() funds_withdrawn!: boolean;
  @BooleanMember({ description: 'All that was withdrawn has come back.' })
  funds_reinstated!: boolean;
  @TimeMember({ nullable: true, description: 'The deadline for evidence.' })
  due_by!: string | null;
  @TimeMember() created_at!: string;
}
