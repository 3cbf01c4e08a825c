import { format, type ResultSetHeader } from 'mysql2';
import type { EntityManager, QueryRunner } from 'typeorm';
import { newId, SECOND_MS } from '#core';
import { isContention } from '../connection/database-errors.js';
import { retrying } from '../connection/guarded-query-runner.js';
import type { Database } from '../queries/database.js';

const RENEW_EVERY_MS = SECOND_MS;
// Short, so that a killed holder's lease is taken over within seconds.
const EXPIRES_AFTER_MS = 5 * SECOND_MS;
// The server then ends a frozen holder's transaction and frees its rows. A live holder's is idle
// only while it reads on another connection, which has a shorter deadline.
const MAX_IDLE_SECONDS = 15;

export class LeaseLostError extends Error {
  constructor(name: string) {
    super(`Another process has taken over the lease "${name}", or the database was restored`);
  }
}

interface Holder {
  token: string;
  beats: number;
}

/**
 * One process's turn as the only writer of something. Each of its transactions changes the lease's
 * row under its token, so none commits after a takeover, on any node of a cluster. No clocks are
 * compared: a lease has expired when a waiter has watched its row stand still for long enough.
 */
export class Lease {
  private readonly token = newId('own');
  private commits = 0;
  private watched: (Holder & { stillMs: number; atMs: number }) | undefined;
  private renewal: NodeJS.Timeout | undefined;
  private isRenewing = false;

  /** `deadlineMs` is for each statement of a transaction. */
  constructor(
    private readonly database: Database,
    readonly name: string,
    private readonly deadlineMs: number,
  ) {}

  /** Call it at least once a second until it gives true, and `release` after that. */
  async tryToTake(): Promise<boolean> {
    const isTaken = await this.take().catch((error: unknown) => {
      if (!isContention(error)) throw error;
      return false;
    });
    if (isTaken) this.renewal = setInterval(() => void this.renew(), RENEW_EVERY_MS).unref();
    return isTaken;
  }

  /**
   * Throws a `LeaseLostError` if the lease is no longer ours. It runs all of `work` again after a
   * deadlock, so `work` must change nothing outside the transaction.
   */
  async transaction<Result>(
    work: (transaction: EntityManager) => Promise<Result>,
  ): Promise<Result> {
    const result = await retrying(isContention, () =>
      this.database.withRunner(this.deadlineMs, async (runner) => {
        try {
          await this.prepare(runner);
          return await runner.manager.transaction(async (transaction) => {
            const done = await work(transaction);
            // Last, so that renewals go on during a long transaction.
            await this.fence(transaction);
            return done;
          });
        } finally {
          // TypeORM ignores a rollback that fails.
          await runner.rollBack().catch(() => undefined);
        }
      }),
    );
    this.commits++;
    return result;
  }

  /** Whether the lease has been ours from its taking until now. */
  async isOurs(): Promise<boolean> {
    return (await this.database.query(`SELECT 1 FROM leases WHERE ${this.ownRow}`)).length > 0;
  }

  /** An SQL condition, true while the lease is ours. By itself it does not hold off a takeover. */
  get isOursSql(): string {
    return `EXISTS (SELECT 1 FROM leases WHERE ${this.ownRow})`;
  }

  /** Never throws: a row that stays behind expires. */
  async release(): Promise<void> {
    clearInterval(this.renewal);
    await this.database
      .execute('DELETE FROM leases WHERE name = ? AND token = ?', [this.name, this.token])
      .catch(() => undefined);
  }

  /** A restore may bring back our own token, but without the commits that we have made since. */
  private get ownRow(): string {
    return format('name = ? AND token = ? AND commits >= ?', [this.name, this.token, this.commits]);
  }

  private async take(): Promise<boolean> {
    const { database, name, token } = this;
    const sql = 'SELECT token, beats FROM leases WHERE name = ?';
    const [holder] = await database.query<Holder>(sql, [name]);
    if (!holder) {
      const insert = 'INSERT IGNORE INTO leases (name, token, beats, commits) VALUES (?, ?, 0, 0)';
      return (await database.execute(insert, [name, token])) === 1;
    }
    if (this.watch(holder) < EXPIRES_AFTER_MS) return false;
    const takeover =
      'UPDATE leases SET token = ?, commits = 0 WHERE name = ? AND token = ? AND beats = ?';
    return (await database.execute(takeover, [token, name, holder.token, holder.beats])) === 1;
  }

  /** Gives how long the row has stood still. */
  private watch(holder: Holder): number {
    const [last, atMs] = [this.watched, performance.now()];
    const isStill = last?.token === holder.token && last.beats === holder.beats;
    // A long gap counts for little: a database that held up our look held up the renewals too.
    const stillMs = isStill ? last.stillMs + Math.min(atMs - last.atMs, RENEW_EVERY_MS) : 0;
    this.watched = { ...holder, stillMs, atMs };
    return stillMs;
  }

  /** One that fails costs the lease only if the next ones fail too, and somebody is waiting. */
  private async renew(): Promise<void> {
    if (this.isRenewing) return;
    this.isRenewing = true;
    await this.database
      .execute(`UPDATE leases SET beats = beats + 1 WHERE ${this.ownRow}`)
      .catch(() => undefined);
    this.isRenewing = false;
  }

  /** Also looks at the lease, so that a holder that has lost it locks none of its successor's rows. */
  private async prepare(runner: QueryRunner): Promise<void> {
    const [[row]] = (await runner.query(
      `SELECT ${this.isOursSql} isOurs; SET wait_timeout = ${MAX_IDLE_SECONDS}`,
    )) as [{ isOurs: number }[]];
    if (!row?.isOurs) throw new LeaseLostError(this.name);
  }

  /** A write, not a lock: Galera replicates no locks, and finds conflicts only on changed rows. */
  private async fence(transaction: EntityManager): Promise<void> {
    const { affectedRows } = await transaction.query<ResultSetHeader>(
      `UPDATE leases SET beats = beats + 1, commits = commits + 1 WHERE ${this.ownRow}`,
    );
    if (affectedRows !== 1) throw new LeaseLostError(this.name);
  }
}
