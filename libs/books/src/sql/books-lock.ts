import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { PoolConnection } from 'mysql2';
import type { QueryRunner, EntityManager } from 'typeorm';
import { CodedError, SECOND_MS } from '#core';
import { Database } from '#db';

/** How long a person's request waits for the books. A run waits for as long as it takes. */
export const LOCK_WAIT_MS = 10 * SECOND_MS;
const POLL_MS = 25;
// Only a server that has stopped answering takes this long over one batch of rows.
const STATEMENT_DEADLINE_MS = 60 * SECOND_MS;
// Lock names are server-wide and at most 64 characters.
const LOCK_NAME = "CONCAT('payonce:', LEFT(SHA2(CONCAT(DATABASE(), ' ', ?), 256), 40))";

export class StoppingError extends Error {
  constructor() {
    super('The service stopped before the run had finished');
  }
}

/**
 * One writer at a time for an account's books, across replicas. `work` must write through its
 * `manager`, whose connection holds the lock, so a writer that has lost the lock cannot write.
 * It must not call the provider. A process holds one lock at most, leaving the pool to payments.
 */
@Injectable()
export class BooksLock {
  private isInUse = false;
  isStopping = false;

  constructor(private readonly database: Database) {}

  async hold<Result>(
    account: string,
    waitMs: number,
    work: (manager: EntityManager) => Promise<Result>,
  ): Promise<Result> {
    const deadlineMs = performance.now() + waitMs;
    for (;;) {
      this.throwIfStopping();
      const done = this.isInUse ? undefined : await this.tryToHold(account, work);
      if (done) return done.result;
      if (performance.now() >= deadlineMs) {
        throw new CodedError('books_busy', 'Nothing was changed; try again when the run has ended');
      }
      await sleep(POLL_MS);
    }
  }

  /** Call between the steps of long work, which another worker then resumes. */
  throwIfStopping(): void {
    if (this.isStopping) throw new StoppingError();
  }

  private async tryToHold<Result>(
    account: string,
    work: (manager: EntityManager) => Promise<Result>,
  ): Promise<{ result: Result } | undefined> {
    this.isInUse = true;
    const queryRunner = this.database.createQueryRunner(STATEMENT_DEADLINE_MS);
    try {
      const sql = `SELECT GET_LOCK(${LOCK_NAME}, 0) taken`;
      const [lock] = await queryRunner.manager.query<{ taken: number | null }[]>(sql, [account]);
      if (lock?.taken !== 1) return undefined;
      return {
        result: await work(queryRunner.manager).finally(() => unlock(queryRunner, account)),
      };
    } finally {
      this.isInUse = false;
      await queryRunner.release();
    }
  }
}

/** No lock or transaction may go back to the pool, and TypeORM ignores a rollback that fails. */
async function unlock(queryRunner: QueryRunner, account: string): Promise<void> {
  try {
    await queryRunner.query(`ROLLBACK; DO RELEASE_LOCK(${LOCK_NAME})`, [account]);
  } catch {
    ((await queryRunner.connect()) as PoolConnection).destroy();
  }
}
