import type { QueryRunner } from 'typeorm';
import { alterTable } from './alter-table.js';
import { CreateTables } from './create-tables.js';

export class Proofs1798934400001 extends CreateTables {
  protected readonly tables = {
    opening_balances: `
      account VARBINARY(40) NOT NULL,
      day VARBINARY(10) NOT NULL,
      balances TEXT NOT NULL,
      read_at DATETIME(3) NOT NULL,
      PRIMARY KEY (account, day)`,

    category_rules: `
      id VARBINARY(40) NOT NULL PRIMARY KEY,
      account VARBINARY(40) NOT NULL,
      name VARCHAR(100) NOT NULL,
      category VARBINARY(100) NOT NULL,
      currency VARBINARY(16) NOT NULL,
      max_amount BIGINT NOT NULL,
      book VARBINARY(24) NOT NULL,
      reason VARCHAR(1000) NOT NULL,
      created_by VARCHAR(100) NOT NULL,
      created_at DATETIME(3) NOT NULL,
      revoked_by VARCHAR(100),
      revoked_at DATETIME(3),
      KEY by_account (account, created_at)`,

    pending_reviews: `account VARBINARY(40) NOT NULL PRIMARY KEY`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await alterTable(
      runner,
      'statement_rows',
      'ADD COLUMN book VARBINARY(24), ADD COLUMN rule_id VARBINARY(40)',
    );
    await alterTable(
      runner,
      'statement_days',
      `ADD COLUMN book VARBINARY(24) NOT NULL DEFAULT '',
       DROP PRIMARY KEY, ADD PRIMARY KEY (account, day, currency, category, result, book)`,
    );
    await alterTable(
      runner,
      'statement_runs',
      'ADD COLUMN proved_from DATETIME(3), ADD COLUMN proved_until DATETIME(3)',
    );
    // The default is for a replica of the previous version, which does not know the column.
    await alterTable(
      runner,
      'exceptions',
      `ADD COLUMN occurred_at DATETIME(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
       ADD KEY by_occurrence (account, status, occurred_at)`,
    );
    const timeOf = (side: string): string =>
      `CAST(LEFT(NULLIF(JSON_UNQUOTE(JSON_EXTRACT(${side}, '$.at')), 'null'), 23) AS DATETIME(3))`;
    await runner.query(
      `UPDATE exceptions SET occurred_at = COALESCE(${timeOf('theirs')}, ${timeOf('ours')}, opened_at)`,
    );
    // A tie-out whose rows were corrected afterwards is made again by the next run.
    await runner.query(
      `UPDATE payouts p SET tie_out = 'pending' WHERE tie_out = 'tied' AND amount <> (
         SELECT COALESCE(SUM(r.gross - r.fee), 0) FROM statement_rows r
         WHERE r.account = p.account AND r.payout_id = p.id AND r.currency = p.currency
           AND NOT (r.category = 'payout' AND r.source_id <=> r.payout_id))`,
    );
    await runner.query(
      'REPLACE INTO pending_reviews (account) SELECT DISTINCT account FROM statement_days',
    );
  }
}
