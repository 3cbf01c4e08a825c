import { CreateTables, QUEUE_COLUMNS } from './create-tables.js';

export class Events1798761600003 extends CreateTables {
  protected readonly tables = {
    // `position` is 0 until the event has committed and been placed in its tenant's feed.
    events: `
      write_order BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
      id VARBINARY(40) NOT NULL,
      tenant_id VARBINARY(40) NOT NULL,
      position BIGINT NOT NULL,
      payment_id VARBINARY(40) NOT NULL,
      payment_version INT NOT NULL,
      type VARBINARY(40) NOT NULL,
      data MEDIUMTEXT NOT NULL,
      created_at DATETIME(3) NOT NULL,
      UNIQUE KEY by_id (id),
      KEY by_position (tenant_id, position, write_order),
      KEY by_payment (payment_id)`,

    event_feeds: `
      tenant_id VARBINARY(40) NOT NULL PRIMARY KEY,
      last_position BIGINT NOT NULL`,

    webhook_endpoints: `
      id VARBINARY(40) NOT NULL PRIMARY KEY,
      tenant_id VARBINARY(40) NOT NULL,
      url VARCHAR(2000) NOT NULL,
      secret VARBINARY(100) NOT NULL,
      queued_position BIGINT NOT NULL,
      created_at DATETIME(3) NOT NULL,
      removed_at DATETIME(3)`,

    webhook_deliveries: `
      id VARBINARY(81) NOT NULL PRIMARY KEY,
      event_id VARBINARY(40) NOT NULL,
      endpoint_id VARBINARY(40) NOT NULL,
      status VARBINARY(16) NOT NULL,
      ${QUEUE_COLUMNS},
      retry_until DATETIME(3) NOT NULL,
      attempted_at DATETIME(3),
      KEY by_due_time (endpoint_id, status, due_at),
      CONSTRAINT pending_delivery_is_due CHECK ((status = 'pending') = (due_at IS NOT NULL))`,
  };
}
