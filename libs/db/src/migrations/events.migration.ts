import { CreateTables } from './create-tables.js';

export class Events1798761600003 extends CreateTables {
  protected readonly tables = {
    events: `
      id VARBINARY(40) NOT NULL PRIMARY KEY,
      tenant_id VARBINARY(40) NOT NULL,
      payment_id VARBINARY(40) NOT NULL,
      payment_version INT NOT NULL,
      type VARBINARY(40) NOT NULL,
      data MEDIUMTEXT NOT NULL,
      created_at DATETIME(3) NOT NULL`,
  };
}
