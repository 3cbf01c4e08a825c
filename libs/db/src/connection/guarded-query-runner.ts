import { setTimeout as sleep } from 'node:timers/promises';
import { QueryFailedError } from 'typeorm';
import { MysqlQueryRunner } from 'typeorm/driver/mysql/MysqlQueryRunner.js';
import { backoffMs, SECOND_MS } from '#core';
import type { Connection, Connections } from './connections.js';
import { DatabaseUnavailableError, isContention, isUnavailable } from './database-errors.js';

// Above the lock wait timeout: only a server that has stopped answering takes this long.
const DEADLINE_MS = 10 * SECOND_MS;
const MAX_TRIES = 4;
const RETRY_BACKOFF = { firstMs: 5, factor: 3, capMs: 100 };

// ProxySQL may answer a packet that begins with ROLLBACK itself, and drop the rest.
const ROLLBACK = 'SET wait_timeout = DEFAULT;ROLLBACK';

type Query = Parameters<MysqlQueryRunner['query']>;

/**
 * Carries the statements of repositories and of `Database` alike. Each has a deadline, and a server
 * that is lost, hung or read-only gives a `DatabaseUnavailableError`.
 */
export class GuardedQueryRunner extends MysqlQueryRunner {
  private isFirstStatement = true;

  constructor(
    private readonly connections: Connections,
    private readonly deadlineMs = DEADLINE_MS,
  ) {
    super(connections.driver, 'master');
  }

  override async connect(): Promise<Connection> {
    this.databaseConnectionPromise ??= this.connections.acquire();
    return (this.databaseConnection = (await this.databaseConnectionPromise) as Connection);
  }

  /** Retries only a runner's first statement: a deadlock in a later one may undo earlier ones too. */
  override query<Result>(...query: Query): Promise<Result> {
    const canRetry = this.isFirstStatement;
    this.isFirstStatement = false;
    return retrying(
      (error) => canRetry && isContention(error),
      () => this.queryOnce(...query),
    );
  }

  async queryOnce<Result>(...query: Query): Promise<Result> {
    const connection = await this.connect();
    const giveUp = (): unknown => connection.stream.destroy(new Error('no answer in time'));
    const timer = setTimeout(giveUp, this.deadlineMs);
    try {
      const [sql, parameters, isStructured] = query;
      const isPlain = !isStructured && !this.isReleased;
      return (await (isPlain
        ? send(connection, sql, parameters)
        : super.query(...query))) as Result;
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      throw await this.discard(error);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Ends any transaction, and its idle limit. A connection that cannot must never return to the pool. */
  async rollBack(): Promise<void> {
    try {
      await this.queryOnce(ROLLBACK);
    } catch (error) {
      throw isUnavailable(error) ? error : await this.discard(error);
    }
  }

  /** Closes this connection and retires the rest of the pool. Gives the error to throw. */
  private async discard(cause: unknown): Promise<DatabaseUnavailableError> {
    this.connections.retire();
    (await this.connect()).destroy();
    return new DatabaseUnavailableError(cause);
  }
}

/** As TypeORM sends it, less the logger, subscribers and wrappers, which double a statement's cost. */
function send(connection: Connection, sql: string, parameters: Query[1]): Promise<unknown> {
  return new Promise((resolve, reject) => {
    connection.query(sql, parameters, (error, result) =>
      error ? reject(new QueryFailedError(sql, parameters, error)) : resolve(result),
    );
  });
}

export async function retrying<Result>(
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
