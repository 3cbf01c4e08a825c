import type { QueryRunner } from 'typeorm';
import { alterTable } from './alter-table.js';
import { CreateTables } from './create-tables.js';

export class DisputeMovements1798848000001 extends CreateTables {
  protected readonly tables = {
    dispute_movements: `
      id VARBINARY(255) NOT NULL PRIMARY KEY,
      dispute_id VARBINARY(255) NOT NULL,
      account VARBINARY(40) NOT NULL,
      amount BIGINT NOT NULL,
      settled_amount BIGINT NOT NULL,
      settled_currency VARBINARY(3) NOT NULL,
      created_at DATETIME(3) NOT NULL,
      KEY by_dispute (dispute_id),
      KEY by_time (account, created_at)`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    // Stored disputes keep a null net_withdrawn, which has them read from Stripe again.
    await alterTable(
      runner,
      'disputes',
      `ADD COLUMN net_withdrawn BIGINT,
       ADD COLUMN due_by DATETIME(3),
       ADD KEY by_net_withdrawn (account, net_withdrawn)`,
    );
  }
}
