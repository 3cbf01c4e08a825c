import { Injectable } from '@nestjs/common';
import type { ResultSetHeader } from 'mysql2';
import { DataSource } from 'typeorm';
import type { MysqlDriver } from 'typeorm/driver/mysql/MysqlDriver.js';
import { Connections } from '../connection/connections.js';
import { isContention, isLockTimeout, isUnavailable } from '../connection/database-errors.js';
import { GuardedQueryRunner, retrying } from '../connection/guarded-query-runner.js';
import { joinStatements } from '../connection/packets.js';
import { Writer } from '../connection/writer.js';
import { type CommitResult, GroupCommitter } from './group-committer.js';
import { Table } from './table.js';
import type { Write } from './writes.js';

const BATCH_ROWS = 1_000;

// A failed statement leaves the transaction open until we roll it back. If this process freezes just
// then, the server ends the connection, and frees its locks, after `wait_timeout` seconds.
// Not `autocommit = 0`: ProxySQL would set it back before the rollback, and that commits.
const BEGIN = 'START TRANSACTION;SET wait_timeout = 2';
const COMMIT = 'COMMIT;SET wait_timeout = DEFAULT';

/**
 * Hand-written SQL and grouped commits, for the payment path, the lease queues and bulk work.
 * Everything else uses `@InjectRepository`, which gets the same deadline, retries and errors.
 */
@Injectable()
export class Database {
  private readonly committer = new GroupCommitter((...call) => this.runTransaction(...call));
  readonly connections: Connections;

  constructor(
    readonly dataSource: DataSource,
    writer: Writer,
  ) {
    this.connections = new Connections(dataSource.driver as MysqlDriver);
    writer.watch(() => this.connections.retire());
    // TypeORM has no option for this. Every repository and entity manager gets its runner here.
    dataSource.driver.createQueryRunner = () => new GuardedQueryRunner(this.connections);
  }

  /** For statements that must share a connection and may be slow. */
  withRunner<Result>(
    deadlineMs: number,
    work: (runner: GuardedQueryRunner) => Promise<Result>,
  ): Promise<Result> {
    const runner = new GuardedQueryRunner(this.connections, deadlineMs);
    Object.assign(runner, { manager: this.dataSource.createEntityManager(runner) });
    return work(runner).finally(() => runner.release());
  }

  table<Row extends object>(entity: new () => Row): Table<Row> {
    return new Table(this.dataSource.getMetadata(entity), (sql, values) => this.query(sql, values));
  }

  /** Makes all of `writes` durable, or none. They must be safe to send twice. */
  commit(writes: Write[]): Promise<CommitResult> {
    return this.committer.commit(writes);
  }

  query<Row>(sql: string, parameters: unknown[] = [], deadlineMs?: number): Promise<Row[]> {
    return this.send(sql, parameters, deadlineMs);
  }

  /** Runs one statement that writes, and gives the number of rows that it matched. */
  async execute(sql: string, parameters: unknown[] = [], deadlineMs?: number): Promise<number> {
    return (await this.send<ResultSetHeader>(sql, parameters, deadlineMs)).affectedRows;
  }

  /** Repeats an UPDATE or DELETE in short transactions until it matches nothing; gives the total. */
  async executeInBatches(sql: string, parameters: unknown[]): Promise<number> {
    for (let total = 0; ;) {
      const matched = await this.execute(`${sql} LIMIT ${BATCH_ROWS}`, parameters);
      total += matched;
      if (matched < BATCH_ROWS) return total;
    }
  }

  private send<Result>(sql: string, parameters: unknown[], deadlineMs?: number): Promise<Result> {
    const runner = new GuardedQueryRunner(this.connections, deadlineMs);
    return runner.query<Result>(sql, parameters).finally(() => runner.release());
  }

  /** Sent as one packet, so that no lock is held while the server waits for this process. */
  private runTransaction(statements: string[], { isShared }: { isShared: boolean }): Promise<void> {
    const sql = joinStatements([BEGIN, ...statements, COMMIT]);
    let losses = 0;
    const isWorthRetrying = (error: unknown): boolean => {
      // One more try after a lost connection: the unique keys say whether the first one committed.
      if (isUnavailable(error)) return ++losses === 1;
      return isContention(error) && !(isShared && isLockTimeout(error));
    };
    return retrying(isWorthRetrying, async () => {
      const runner = new GuardedQueryRunner(this.connections);
      try {
        await runner.queryOnce(sql);
      } catch (error) {
        if (!isUnavailable(error)) await runner.rollBack();
        throw error;
      } finally {
        await runner.release();
      }
    });
  }
}
