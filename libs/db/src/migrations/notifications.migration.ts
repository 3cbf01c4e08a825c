import { CreateTables, QUEUE_COLUMNS } from './create-tables.js';

export class Notifications1798934400010 extends CreateTables {
  protected readonly tables = {
    notification_queues: `
      id VARBINARY(40) NOT NULL PRIMARY KEY,
      ${QUEUE_COLUMNS}`,

    sent_notifications: `
      id VARBINARY(80) NOT NULL PRIMARY KEY,
      account VARBINARY(40) NOT NULL,
      sent_at DATETIME(3) NOT NULL,
      KEY by_time (account, sent_at)`,
  };
}
