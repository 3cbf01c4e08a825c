import { Injectable } from '@nestjs/common';
import { MigrationExecutor } from 'typeorm';
import { MysqlQueryRunner } from 'typeorm/driver/mysql/MysqlQueryRunner.js';
import { isMissingTable } from '../connection/database-errors.js';
import { Database } from '../queries/database.js';
import { MIGRATIONS } from '../migrations/index.js';

const LOCK_WAIT_SECONDS = 600;
// Lock names are server-wide and at most 64 characters.
const LOCK_NAME = "CONCAT('payonce:', LEFT(SHA2(DATABASE(), 256), 40))";

@Injectable()
export class Schema {
  constructor(private readonly database: Database) {}

  /** Applies what is missing and gives its names. A second caller waits, then finds nothing to do. */
  async migrate(): Promise<string[]> {
    const { dataSource } = this.database;
    // TypeORM's own runner, with no deadline: altering a large table can take hours.
    const runner = new MysqlQueryRunner(this.database.connections.driver, 'master');
    runner.manager = dataSource.createEntityManager(runner);
    try {
      const [lock] = (await runner.query(`SELECT GET_LOCK(${LOCK_NAME}, ?) AS taken`, [
        LOCK_WAIT_SECONDS,
      ])) as { taken: number | null }[];
      if (lock?.taken !== 1) throw new Error('Another migration is still running');
      const executor = new MigrationExecutor(dataSource, runner);
      // MySQL commits each DDL statement by itself.
      executor.transaction = 'none';
      return (await executor.executePendingMigrations()).map(({ name }) => name);
    } finally {
      await runner.query(`DO RELEASE_LOCK(${LOCK_NAME})`).finally(() => runner.release());
    }
  }

  /** Whether every migration that this build knows has been applied. */
  async isCurrent(): Promise<boolean> {
    try {
      const applied = await this.database.query<{ name: string }>('SELECT name FROM migrations');
      return MIGRATIONS.every((migration) => applied.some(({ name }) => name === migration.name));
    } catch (error) {
      if (isMissingTable(error)) return false;
      throw error;
    }
  }
}
