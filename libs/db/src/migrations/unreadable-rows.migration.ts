import type { QueryRunner } from 'typeorm';
import { alterTable } from './alter-table.js';
import { CreateTables } from './create-tables.js';

export class UnreadableRows1798934400002 extends CreateTables {
  protected readonly tables = {};

  override async up(runner: QueryRunner): Promise<void> {
    await alterTable(runner, 'statement_rows', 'ADD COLUMN defect VARCHAR(200)');
    // A balance can be in `usdc`. Widening is a statement of its own, so that no table is copied.
    for (const table of ['statement_rows', 'statement_days', 'exceptions', 'payouts', 'postings'])
      await alterTable(runner, table, 'MODIFY currency VARBINARY(16) NOT NULL');
    await alterTable(runner, 'statement_rows', 'MODIFY shopper_currency VARBINARY(16)');
  }
}
