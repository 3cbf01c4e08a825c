import { CreateTables } from './create-tables.js';

export class Console1798761600020 extends CreateTables {
  protected readonly tables = {
    staff_sessions: `
      secret_digest VARBINARY(43) NOT NULL PRIMARY KEY,
      key_id VARBINARY(40) NOT NULL,
      expires_at DATETIME(3) NOT NULL,
      KEY by_expiry (expires_at),
      FOREIGN KEY (key_id) REFERENCES api_keys (id)`,

    // Derived from the postings. An hour is counted from the start of its day in that time zone.
    hourly_sales: `
      account VARBINARY(40) NOT NULL,
      timezone VARBINARY(64) NOT NULL,
      day VARBINARY(10) NOT NULL,
      currency VARBINARY(3) NOT NULL,
      hour TINYINT NOT NULL,
      payments BIGINT NOT NULL,
      volume BIGINT NOT NULL,
      recovered_payments BIGINT NOT NULL,
      PRIMARY KEY (account, timezone, day, currency, hour)`,
  };
}
