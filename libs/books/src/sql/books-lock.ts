import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { QueryRunner } from 'typeorm';
import { CodedError, SECOND_MS } from '#core';
import { Database, inPackets, toStatements, type Write } from '#db';

/** How long a person's request waits for the books. A run waits for as long as it takes. */
export const PATIENCE_MS = 10 * SECOND_MS;
const POLL_MS = 25;
// Only a server that has stopped answering takes this long over one batch.
const DEADLINE_MS = 60 * SECOND_MS;
// Lock names are server-wide and at most 64 characters.
const LOCK_NAME = "CONCAT('payonce:', LEFT(SHA2(CONCAT(DATABASE(), ' ', ?), 256), 40))";

/** The right to write one account's books. */
export interface Pen {
  /** Runs the statements as one transaction. */
  commit: (statements: string[]) => Promise<void>;
}

export class StoppingError extends Error {
  constructor() {
    super('The service stopped before the run had finished');
  }
}

/** Statements that write each row over the one that holds its key. */
export function overwriting(inserts: Write[]): string[] {
  return toStatements(inserts).map((statement) => statement.replace(/^INSERT/, 'REPLACE'));
}

/**
 * One writer at a time for an account's books, across replicas. Writes travel on the connection that
 * holds the lock, so a writer that has lost it cannot write. It is never held across a call to
 * Stripe, and a process holds one at most, which leaves the rest of the pool to payments.
 */
@Injectable()
export class BooksLock {
  private isInUse = false;
  isStopping = false;

  constructor(private readonly database: Database) {}

  async hold<Result>(
    account: string,
    patienceMs: number,
    work: (pen: Pen) => Promise<Result>,
  ): Promise<Result> {
    const deadlineMs = performance.now() + patienceMs;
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

  /** Long work asks between its steps, and is taken up again by the next worker. */
  throwIfStopping(): void {
    if (this.isStopping) throw new StoppingError();
  }

  stop(): void {
    this.isStopping = true;
  }

  private async tryToHold<Result>(
    account: string,
    work: (pen: Pen) => Promise<Result>,
  ): Promise<{ result: Result } | undefined> {
    this.isInUse = true;
    const runner = this.database.createQueryRunner(DEADLINE_MS);
    try {
      const sql = `SELECT GET_LOCK(${LOCK_NAME}, 0) taken`;
      const [lock] = await send<{ taken: number | null }>(runner, sql, [account]);
      if (lock?.taken !== 1) return undefined;
      const commit = async (statements: string[]): Promise<void> => {
        if (statements.length === 0) return;
        for (const packet of inPackets(['START TRANSACTION', ...statements, 'COMMIT'])) {
          await send(runner, packet.join(';'));
        }
      };
      return { result: await work({ commit }).finally(() => unlock(runner, account)) };
    } finally {
      this.isInUse = false;
      await runner.release();
    }
  }
}

async function unlock(runner: QueryRunner, account: string): Promise<void> {
  // The rollback ends a transaction that failed half way. A closed connection holds no lock.
  await send(runner, `ROLLBACK; DO RELEASE_LOCK(${LOCK_NAME})`, [account]).catch(() =>
    hangUp(runner),
  );
}

async function send<Row>(runner: QueryRunner, sql: string, parameters?: unknown[]): Promise<Row[]> {
  await runner.connect();
  const timer = setTimeout(() => void hangUp(runner), DEADLINE_MS);
  return (runner.query(sql, parameters) as Promise<Row[]>).finally(() => clearTimeout(timer));
}

async function hangUp(runner: QueryRunner): Promise<void> {
  const { stream } = (await runner.connect()) as { stream: Socket };
  stream.destroy(new Error('the connection that held the books was given up'));
}
