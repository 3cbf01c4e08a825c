import { hash } from 'node:crypto';
import type { QueryRunner } from 'typeorm';
import { alterTable } from './alter-table.js';
import { CreateTables } from './create-tables.js';

interface Month {
  account: string;
  month: string;
  opening_source: string;
  snapshot: string;
  closed_by: string;
  closed_at: Date;
  chain_sha256: string | null;
}

export class Periods1798934400003 extends CreateTables {
  protected readonly tables = {
    business_timezone: `
      singleton TINYINT NOT NULL PRIMARY KEY CHECK (singleton = 1),
      timezone VARBINARY(64) NOT NULL`,
  };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await pinTimezone(runner);
    await alterTable(
      runner,
      'closed_periods',
      `ADD COLUMN sha256 VARBINARY(64),
       ADD COLUMN previous_chain_sha256 VARBINARY(64), ADD COLUMN chain_sha256 VARBINARY(64)`,
    );
    const months = (await runner.query('SELECT * FROM closed_periods ORDER BY month')) as Month[];
    const latest = new Map<string, string>();
    for (const month of months) {
      const chain = month.chain_sha256 ?? (await seal(runner, month, latest.get(month.account)));
      latest.set(month.account, chain);
    }
    // A replica of the previous version can then close no month outside the chain.
    await runner.query(
      `ALTER TABLE closed_periods
       MODIFY sha256 VARBINARY(64) NOT NULL, MODIFY chain_sha256 VARBINARY(64) NOT NULL`,
    );
  }
}

/** To the zone that the service last used. A run by command may have had any shell's. */
async function pinTimezone(runner: QueryRunner): Promise<void> {
  await runner.query(
    `INSERT IGNORE INTO business_timezone (singleton, timezone)
     SELECT 1, timezone FROM (
       SELECT timezone, started_at used_at FROM statement_runs WHERE scheduled_day IS NOT NULL
       UNION ALL SELECT CAST(JSON_UNQUOTE(JSON_EXTRACT(snapshot, '$.timezone')) AS BINARY), closed_at
       FROM closed_periods) uses
     ORDER BY used_at DESC LIMIT 1`,
  );
}

/** Stores the hash that version 0.1.0 computed on reading, and gives the chain hash. */
async function seal(runner: QueryRunner, closed: Month, previous?: string): Promise<string> {
  const { account, month, opening_source, closed_at, closed_by } = closed;
  const sha256 = hash('sha256', JSON.stringify(JSON.parse(closed.snapshot)));
  const lines = [previous ?? '', account, month, opening_source, sha256, closed_at.toISOString()];
  const chain = hash('sha256', `${[...lines, closed_by].join('\n')}\n`);
  await runner.query(
    `UPDATE closed_periods SET sha256 = ?, previous_chain_sha256 = ?, chain_sha256 = ?
     WHERE account = ? AND month = ?`,
    [sha256, previous ?? null, chain, account, month],
  );
  return chain;
}
