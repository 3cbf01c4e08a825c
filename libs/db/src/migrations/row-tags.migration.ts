import type { QueryRunner } from 'typeorm';
import { CreateTables } from './create-tables.js';

export class RowTags1799193600084 extends CreateTables {
  protected readonly tables = {};

  override async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      `INSERT IGNORE INTO statement_sources (source_id, account, row_id)
       SELECT tagged_id, account, id FROM statement_rows
       WHERE payment_id IS NULL AND tagged_id IS NOT NULL`,
    );
  }
}
