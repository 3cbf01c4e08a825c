import { Entity } from 'typeorm';
import { ExactColumn, TimeColumn } from '#db';

/** That finance has been told something. Its id names the fact, and never the run that found it. */
@Entity('sent_notifications')
export class SentNotification {
  @ExactColumn({ primary: true }) id!: string;
  @ExactColumn() account!: string;
  /** The same for all that went in one message. */
  @TimeColumn() sentAt!: Date;
}
