import { ApiProperty } from '@nestjs/swagger';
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

class ExceptionSide implements Side {
  @ApiProperty() id!: string;

  @ApiProperty({ description: "`payment`, `refund`, `dispute`, or one of Stripe's categories." })
  type!: string;

  @ApiProperty({ type: String, nullable: true, description: 'The Stripe object behind it.' })
  source_id!: string | null;

  @ApiProperty({ type: 'integer' }) amount!: number;
  @ApiProperty() currency!: string;
  @ApiProperty({ type: String, nullable: true }) status!: string | null;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) at!: string | null;
  @ApiProperty({ type: String, nullable: true }) note!: string | null;
}

export class Exception implements ExceptionView {
  @ApiProperty() id!: string;
  @ApiProperty({ enum: ['exception'] }) object!: 'exception';
  @ApiProperty() account!: string;
  @ApiProperty({ enum: EXCEPTION_KINDS }) kind!: ExceptionView['kind'];

  @ApiProperty({
    enum: EXCEPTION_STATUSES,
    description: '`waiting` is a matter of timing. `resolved` means that the sides came to agree.',
  })
  status!: ExceptionView['status'];

  @ApiProperty({ type: 'integer' }) at_stake!: number;
  @ApiProperty() currency!: string;
  @ApiProperty({ type: String, nullable: true }) payment_id!: string | null;
  @ApiProperty({ type: String, nullable: true }) payout_id!: string | null;
  @ApiProperty({ format: 'date', description: 'The business day that it concerns.' }) day!: string;
  @ApiProperty({ type: ExceptionSide, nullable: true }) ours!: ExceptionSide | null;
  @ApiProperty({ type: ExceptionSide, nullable: true }) theirs!: ExceptionSide | null;
  @ApiProperty() likely_cause!: string;
  @ApiProperty() next_step!: string;

  @ApiProperty({
    enum: EXCEPTION_ACTIONS,
    isArray: true,
    description: 'What finance may do now. A list leaves out `book` and `unlink`.',
  })
  actions!: ExceptionView['actions'];

  @ApiProperty({
    description: 'Send it with an action, which is then refused if this has changed.',
  })
  sha256!: string;

  @ApiProperty({ format: 'date-time' }) opened_at!: string;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) closed_at!: string | null;
  @ApiProperty({ type: 'integer' }) age_seconds!: number;
}

class TrailLine implements TrailView {
  @ApiProperty({ enum: TRAIL_ACTIONS }) action!: TrailView['action'];
  @ApiProperty({ description: 'A person, or `payonce`.' }) actor!: string;
  @ApiProperty({ type: String, nullable: true }) detail!: string | null;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
}

class Link implements LinkView {
  @ApiProperty() row_id!: string;
  @ApiProperty() record_id!: string;

  @ApiProperty({ type: String, nullable: true, description: 'What is still open between the two.' })
  open_exception_id!: string | null;
}

export class LinkPreview implements LinkPreviewView {
  @ApiProperty() ours!: ExceptionSide;
  @ApiProperty() theirs!: ExceptionSide;
  @ApiProperty({ description: 'In amount and currency.' }) agrees!: boolean;
  @ApiProperty({ description: 'Send it with the link.' }) sha256!: string;
}

export class ExceptionWithTrail extends Exception implements ExceptionDetail {
  @ApiProperty({
    type: String,
    nullable: true,
    description: 'Where its row stands, if finance can name a book.',
  })
  book!: ExceptionDetail['book'];

  @ApiProperty({ type: Link, nullable: true }) link!: Link | null;
  @ApiProperty({ type: [TrailLine], description: 'Oldest first.' }) trail!: TrailLine[];
}

export class ExceptionStake implements Stake {
  @ApiProperty({ enum: EXCEPTION_KINDS }) kind!: Stake['kind'];
  @ApiProperty() currency!: string;
  @ApiProperty({ type: 'integer' }) count!: number;
  @ApiProperty({ type: 'integer' }) at_stake!: number;
}
