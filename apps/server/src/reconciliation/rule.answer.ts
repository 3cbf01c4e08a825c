import type { RuleView } from '#books';
import {
  ChoiceMember,
  IntegerMember,
  nullable,
  TextMember,
  TimeMember,
} from '../openapi/members.js';

export class Rule implements RuleView {
  @TextMember() id!: string;
  @ChoiceMember(['rule']) object!: 'rule';
  @TextMember() account!: string;
  @TextMember() name!: string;
  @TextMember({ example: 'transfer' }) category!: string;
  @TextMember() currency!: string;
  @IntegerMember({ description: 'For each row, in either direction.' }) max_amount!: number;
  @TextMember({ example: 'other_activity' }) book!: RuleView['book'];
  @TextMember() reason!: string;
  @TextMember() created_by!: string;
  @TimeMember() created_at!: string;
  @TextMember(nullable) revoked_by!: string | null;
  @TimeMember(nullable) revoked_at!: string | null;
}
