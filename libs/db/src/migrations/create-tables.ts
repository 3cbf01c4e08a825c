import type { MigrationInterface, QueryRunner } from 'typeorm';

/** The columns of the `Queued` entity. */
export const QUEUE_COLUMNS = `
  due_at DATETIME(3),
  leased_until DATETIME(3),
  lease_owner VARBINARY(40),
  attempts INT NOT NULL,
  last_error VARCHAR(500)`;

/** A migration that adds tables. DDL is not transactional, so an interrupted one can run again. */
export abstract class CreateTables implements MigrationInterface {
  /** Each table's columns and keys, in the order to create them. */
  protected abstract readonly tables: Record<string, string>;

  async up(runner: QueryRunner): Promise<void> {
    for (const [name, definition] of Object.entries(this.tables)) {
      await runner.query(
        `CREATE TABLE IF NOT EXISTS ${name} (${definition})
         ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin`,
      );
    }
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: these tables record money'));
  }
}
