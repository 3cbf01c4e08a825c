import { Entity } from 'typeorm';
import { Queued } from '#db';

/** The lease and the backoff of an account's messages. Its id is the account. */
@Entity('notification_queues')
export class NotificationQueue extends Queued {}
