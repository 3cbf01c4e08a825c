import { MysqlQueryRunner } from 'typeorm/driver/mysql/MysqlQueryRunner.js';
import { DAY_MS } from '#core';
import { conflictOf } from '../connection/database-errors.js';
import { type Lease, LeaseLostError } from '../leases/lease.js';
import type { Database } from '../queries/database.js';
import { failUnless } from '../queries/writes.js';

/** Altering a large table can take hours. */
export const MIGRATION_DEADLINE_MS = 20 * DAY_MS;

const READS = /^\s*(SELECT|SHOW)\b/i;
const CHANGES_SCHEMA = /^\s*(CREATE|ALTER|DROP|RENAME)\b/i;

type Query = Parameters<MysqlQueryRunner['query']>;

/**
 * Runs migrations under a lease. A change to rows commits only while the lease is held. A change to
 * the schema has no transaction, so it only begins while the lease is held: if it outlives the lease,
 * the next migrator's same statement waits for the table, and then finds its work done.
 * Statements share no session, which leaves a connection for renewals in a pool of two.
 */
export class MigrationRunner extends MysqlQueryRunner {
  constructor(
    private readonly database: Database,
    private readonly lease: Lease,
  ) {
    super(database.connections.driver, 'master');
    this.manager = database.dataSource.createEntityManager(this);
  }

  override query<Result>(...query: Query): Promise<Result> {
    return this.fenced(...query) as Promise<Result>;
  }

  private async fenced(...[sql, ...rest]: Query): Promise<unknown> {
    const { lease } = this;
    if (READS.test(sql)) return this.send(sql, ...rest);
    if (!CHANGES_SCHEMA.test(sql)) {
      return lease.transaction<unknown>(({ queryRunner }) =>
        (queryRunner as MysqlQueryRunner).query(sql, ...rest),
      );
    }
    try {
      // One packet, so that this process cannot freeze between the check and the change. The SELECT
      // has a Galera node catch up first.
      return await this.send(`SELECT 1;${failUnless(lease.isOursSql)};${sql}`, ...rest);
    } catch (error) {
      throw conflictOf(error) && !(await lease.isOurs()) ? new LeaseLostError(lease.name) : error;
    }
  }

  private send(...query: Query): Promise<unknown> {
    return this.database.withRunner(MIGRATION_DEADLINE_MS, (runner) => runner.query(...query));
  }
}
