import { Entity } from 'typeorm';
import { ExactColumn, TimeColumn } from '#db';

/** A fact that was sent to finance. Its id names the fact, and never the run that found it. */
@Entity('sent_notifications')
export class SentNotification {
  @ExactColumn({ primary: true }) id!: string;
  @ExactColumn() account!: string;
  /** The same for all the facts of one message. */
  @TimeColumn() sentAt!: Date;
}
