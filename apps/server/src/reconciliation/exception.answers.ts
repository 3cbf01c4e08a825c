import {
  EXCEPTION_ACTIONS,
  EXCEPTION_KINDS,
  EXCEPTION_STATUSES,
  type ExceptionDetail,
  type ExceptionView,
  type LinkPreview as LinkPreviewView,
  type LinkView,
  type Side,
  type Stake,
  TRAIL_ACTIONS,
  type TrailView,
} from '#books';
import {
  BooleanMember,
  ChoiceMember,
  DayMember,
  IntegerMember,
  NestedMember,
  nullable,
  TextMember,
  TimeMember,
} from '../openapi/members.js';

class ExceptionSide implements Side {
  @TextMember() id!: string;
  @TextMember({ description: "`payment`, `refund`, `dispute`, or one of Stripe's categories." })
  type!: string;
  @TextMember({ nullable: true, description: 'The Stripe object behind it.' }) source_id!:
    string | null;
  @IntegerMember() amount!: number;
  @TextMember() currency!: string;
  @TextMember(nullable) status!: string | null;
  @TimeMember(nullable) at!: string | null;
  @TextMember(nullable) note!: string | null;
}

export class Exception implements ExceptionView {
  @TextMember() id!: string;
  @ChoiceMember(['exception']) object!: 'exception';
  @TextMember() account!: string;
  @ChoiceMember(EXCEPTION_KINDS) kind!: ExceptionView['kind'];

  @ChoiceMember(EXCEPTION_STATUSES, {
    description: '`waiting` is a matter of timing. `resolved` means that the sides came to agree.',
  })
  status!: ExceptionView['status'];

  @IntegerMember() at_stake!: number;
  @TextMember() currency!: string;
  @TextMember(nullable) payment_id!: string | null;
  @TextMember(nullable) payout_id!: string | null;
  @DayMember({ description: 'The business day that it concerns.' }) day!: string;
  @NestedMember(ExceptionSide, nullable) ours!: ExceptionSide | null;
  @NestedMember(ExceptionSide, nullable) theirs!: ExceptionSide | null;
  @TextMember() likely_cause!: string;
  @TextMember() next_step!: string;
  @ChoiceMember(EXCEPTION_ACTIONS, {
    isArray: true,
    description: 'What finance may do now. A list leaves out `book` and `unlink`.',
  })
  actions!: ExceptionView['actions'];
  @TextMember({ description: 'Send it with an action, which is then refused if this has changed.' })
  sha256!: string;
  @TimeMember() opened_at!: string;
  @TimeMember(nullable) closed_at!: string | null;
  @IntegerMember() age_seconds!: number;
}

class TrailLine implements TrailView {
  @ChoiceMember(TRAIL_ACTIONS) action!: TrailView['action'];
  @TextMember({ description: 'A person, or `payonce`.' }) actor!: string;
  @TextMember(nullable) detail!: string | null;
  @TimeMember() created_at!: string;
}

class Link implements LinkView {
  @TextMember() row_id!: string;
  @TextMember() record_id!: string;
  @TextMember({ nullable: true, description: 'What is still open between the two.' })
  open_exception_id!: string | null;
}

export class LinkPreview implements LinkPreviewView {
  @NestedMember(ExceptionSide) ours!: ExceptionSide;
  @NestedMember(ExceptionSide) theirs!: ExceptionSide;
  @BooleanMember({ description: 'In amount and currency.' }) agrees!: boolean;
  @TextMember({ description: 'Send it with the link.' }) sha256!: string;
}

export class ExceptionWithTrail extends Exception implements ExceptionDetail {
  @TextMember({ nullable: true, description: 'Where its row stands, if finance can name a book.' })
  book!: ExceptionDetail['book'];
  @NestedMember(Link, nullable) link!: Link | null;
  @NestedMember(TrailLine, { isArray: true, description: 'Oldest first.' }) trail!: TrailLine[];
}

export class ExceptionStake implements Stake {
  @ChoiceMember(EXCEPTION_KINDS) kind!: Stake['kind'];
  @TextMember() currency!: string;
  @IntegerMember() count!: number;
  @IntegerMember() at_stake!: number;
}
