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

export class PeriodHashes1798934400003 extends CreateTables {
  protected readonly tables = {};

  override async up(runner: QueryRunner): Promise<void> {
    await alterTable(
      runner,
      'closed_periods',
      `ADD COLUMN sha256 VARBINARY(64), ADD COLUMN shown_sha256 VARBINARY(64),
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
