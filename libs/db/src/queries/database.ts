import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { ResultSetHeader } from 'mysql2';
import { DataSource, type QueryRunner } from 'typeorm';
import { backoffMs, SECOND_MS } from '#core';
import { Connections } from '../connection/connections.js';
import {
  DatabaseUnavailableError,
  isContention,
  isLockTimeout,
  isUnavailable,
} from '../connection/database-errors.js';
import { type CommitResult, GroupCommitter } from './group-committer.js';
import { Table } from './table.js';
import type { Write } from './writes.js';

// Above the lock wait timeout: only a server that has stopped answering takes this long.
const DEADLINE_MS = 10 * SECOND_MS;
const BATCH_ROWS = 1_000;
const MAX_TRIES = 4;
const RETRY_BACKOFF = { firstMs: 5, factor: 3, capMs: 100 };

// A failed statement leaves the transaction open until we roll it back. If this process freezes just
// then, the server ends the connection, and frees its locks, after `wait_timeout` seconds.
const BEGIN = 'SET autocommit = 0, wait_timeout = 2';
const END = 'SET autocommit = 1, wait_timeout = DEFAULT';

@Injectable()
export class Database {
  private readonly committer = new GroupCommitter((...call) => this.runTransaction(...call));
  readonly connections: Connections;

  constructor(readonly dataSource: DataSource) {
    this.connections = new Connections(dataSource);
  }

  table<Row extends object>(entity: new () => Row): Table<Row> {
    return new Table(this.dataSource.getMetadata(entity), (sql, values) => this.query(sql, values));
  }

  /** Makes all of `writes` durable, or none. They must be safe to send twice. */
  commit(writes: Write[]): Promise<CommitResult> {
    return this.committer.commit(writes);
  }

  query<Row>(sql: string, parameters: unknown[] = [], deadlineMs = DEADLINE_MS): Promise<Row[]> {
    return this.send(sql, parameters, deadlineMs);
  }

  /** Runs one statement that writes, and gives the number of rows that it matched. */
  async execute(
    sql: string,
    parameters: unknown[] = [],
    deadlineMs = DEADLINE_MS,
  ): Promise<number> {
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

  private send<Result>(sql: string, parameters: unknown[], deadlineMs: number): Promise<Result> {
    return retrying(isContention, () =>
      this.onConnection(deadlineMs, (runner) => runner.query(sql, parameters) as Promise<Result>),
    );
  }

  /** One packet, so that no lock is held while this process thinks. */
  private runTransaction(statements: string[], { isShared }: { isShared: boolean }): Promise<void> {
    const sql = `${BEGIN};${statements.join(';')};COMMIT;${END}`;
    let losses = 0;
    const isWorthRetrying = (error: unknown): boolean => {
      // One more try after a lost connection: the unique keys say whether the first one committed.
      if (isUnavailable(error)) return ++losses === 1;
      return isContention(error) && !(isShared && isLockTimeout(error));
    };
    return retrying(isWorthRetrying, () =>
      this.onConnection(DEADLINE_MS, async (runner) => {
        try {
          await runner.query(sql);
        } catch (error) {
          if (isUnavailable(error)) throw error;
          // A connection that could not roll back must never return to the pool.
          await runner.query(`ROLLBACK;${END}`).catch((cause: unknown) => {
            throw new DatabaseUnavailableError(cause);
          });
          throw error;
        }
      }),
    );
  }

  private async onConnection<Result>(
    deadlineMs: number,
    work: (runner: QueryRunner) => Promise<Result>,
  ): Promise<Result> {
    const { runner, connection } = await this.connections.acquire();
    const giveUp = (): unknown => connection.stream.destroy(new Error('no answer in time'));
    const timer = setTimeout(giveUp, deadlineMs);
    try {
      return await work(runner);
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      this.connections.retire();
      connection.destroy();
      throw new DatabaseUnavailableError(error);
    } finally {
      clearTimeout(timer);
      await runner.release();
    }
  }
}

async function retrying<Result>(
  isWorthRetrying: (error: unknown) => boolean,
  work: () => Promise<Result>,
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (tries === MAX_TRIES || !isWorthRetrying(error)) throw error;
      await sleep(backoffMs(tries, RETRY_BACKOFF));
    }
  }
}
