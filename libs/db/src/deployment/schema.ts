import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { MigrationExecutor } from 'typeorm';
import { MINUTE_MS } from '#core';
import { isMissingTable } from '../connection/database-errors.js';
import { Lease } from '../leases/lease.js';
import { Database } from '../queries/database.js';
import { MIGRATIONS } from '../migrations/index.js';
import { Leases1799193600080 } from '../migrations/leases.migration.js';
import { MIGRATION_DEADLINE_MS, MigrationRunner } from './migration-runner.js';

const LEASE_WAIT_MS = 10 * MINUTE_MS;
const POLL_MS = 250;

@Injectable()
export class Schema {
  constructor(private readonly database: Database) {}

  /** Applies what is missing and gives its names. A second caller waits, then finds nothing to do. */
  async migrate(): Promise<string[]> {
    if (await this.isCurrent()) return [];
    const lease = await this.takeLease();
    try {
      const runner = new MigrationRunner(this.database, lease);
      const executor = new MigrationExecutor(this.database.dataSource, runner);
      // MySQL commits each DDL statement by itself.
      executor.transaction = 'none';
      return (await executor.executePendingMigrations()).map(({ name }) => name);
    } finally {
      await lease.release();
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

  private async takeLease(): Promise<Lease> {
    await this.database.withRunner(MIGRATION_DEADLINE_MS, (runner) =>
      new Leases1799193600080().up(runner),
    );
    const lease = new Lease(this.database, 'migrations', MIGRATION_DEADLINE_MS);
    const deadlineMs = performance.now() + LEASE_WAIT_MS;
    while (!(await lease.tryToTake())) {
      if (performance.now() >= deadlineMs) throw new Error('Another migration is still running');
      await sleep(POLL_MS);
    }
    return lease;
  }
}
