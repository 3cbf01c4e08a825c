import { after, backoffMs, type Clock, type Log, messageOf, newId, SECOND_MS } from '#core';
import { isDatabaseFailure } from '../connection/database-errors.js';
import type { Database } from '../queries/database.js';
import type { Condition } from '../queries/paging.js';
import { type Queued, UNLEASED } from './queued.entity.js';
import type { Table } from '../queries/table.js';

// Short, so that a killed replica's rows are taken over within seconds; a live one renews.
const LEASE_MS = 5 * SECOND_MS;
const RENEW_EVERY_MS = 1.5 * SECOND_MS;
// Their ids and owners fit in the smallest packet that a server may allow.
const ROWS_PER_RENEWAL = 2_000;
const FAILURE_BACKOFF = { firstMs: 250, factor: 2, capMs: 300 * SECOND_MS };
// Attempts also count a provider's failures, so one failover could put a row off for minutes.
const DATABASE_BACKOFF = { ...FAILURE_BACKOFF, capMs: 30 * SECOND_MS };
const MAX_ERROR_LENGTH = 500;
const AVAILABLE = 'due_at <= ? AND (leased_until IS NULL OR leased_until <= ?)';

export interface LeaseRequest {
  limit: number;
  dueBy: Date;
  /** By `id`, the oldest row goes first however late it fell due. */
  order: 'due_at' | 'due_at DESC' | 'id';
  /** Narrows the queue, as SQL with its parameters. */
  only?: Condition;
}

/** Hands a table's due rows to one worker at a time. A lease can expire mid-work, so it is no lock. */
export class WorkQueue<Row extends Queued> {
  private readonly owner = newId('own');
  private readonly held = new Set<Row>();
  private renewal: NodeJS.Timeout | undefined;

  constructor(
    private readonly database: Database,
    private readonly table: Table<Row>,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  /** The queue columns of a new row that is inserted already leased to this process. */
  leasedAtInsert(now: Date): Omit<Queued, 'id'> {
    const leasedUntil = after(now, LEASE_MS);
    return { dueAt: now, leasedUntil, leaseOwner: this.owner, attempts: 1, lastError: null };
  }

  /**
   * Takes due rows, and gives none only when none is left. The conditional UPDATE decides between
   * replicas; unlike SELECT … FOR UPDATE, it leaves no lock for a frozen replica to hold.
   */
  async lease({ limit, dueBy, order, only = ['TRUE'] }: LeaseRequest): Promise<Row[]> {
    const [condition, ...parameters] = only;
    // Left to choose, the server would walk the primary key through every finished row.
    const index = order === 'id' ? 'FORCE INDEX (by_due_time)' : '';
    for (;;) {
      const now = this.clock.now();
      const candidates = await this.database.query<{ id: string }>(
        `SELECT id FROM ${this.table.name} ${index} WHERE ${AVAILABLE} AND ${condition}
         ORDER BY ${order} LIMIT ?`,
        [dueBy, now, ...parameters, limit],
      );
      if (candidates.length === 0) return [];
      const ids = candidates.map(({ id }) => id);
      const owner = newId('own');
      await this.database.execute(
        `UPDATE ${this.table.name} FORCE INDEX (PRIMARY)
         SET lease_owner = ?, leased_until = ?, attempts = attempts + 1
         WHERE id IN (?) AND ${AVAILABLE}`,
        [owner, after(now, LEASE_MS), ids, dueBy, now],
      );
      const leased = await this.table.select('WHERE id IN (?) AND lease_owner = ?', [ids, owner]);
      if (leased.length > 0) return leased;
    }
  }

  /** The values of `column` among the rows that could be leased. */
  async duePartitions(column: string, dueBy: Date): Promise<string[]> {
    const rows = await this.database.query<{ name: string }>(
      `SELECT DISTINCT ${column} name FROM ${this.table.name} FORCE INDEX (by_due_time)
       WHERE ${AVAILABLE}`,
      [dueBy, this.clock.now()],
    );
    return rows.map(({ name }) => name);
  }

  /** Keeps a row's lease alive while `work` runs. If it throws, the row backs off and tries again. */
  async hold<Result>(row: Row, work: () => Promise<Result>): Promise<Result | undefined> {
    this.held.add(row);
    this.renewal ??= setInterval(() => void this.renew(), RENEW_EVERY_MS).unref();
    try {
      return await work();
    } catch (error) {
      this.log.error({ err: error, queue: this.table.name, id: row.id }, 'work failed; will retry');
      await this.postpone(row, error);
      return undefined;
    } finally {
      this.held.delete(row);
    }
  }

  /** Ends the lease with `changes`, unless another worker has taken the row since. */
  async release(row: Row, changes: Partial<Row>): Promise<void> {
    const stillOurs = { leaseOwner: row.leaseOwner } as Partial<Row>;
    await this.database.commit([this.table.update(row.id, { ...changes, ...UNLEASED }, stillOurs)]);
  }

  private async postpone(row: Row, error: unknown): Promise<void> {
    const policy = isDatabaseFailure(error) ? DATABASE_BACKOFF : FAILURE_BACKOFF;
    const dueAt = after(this.clock.now(), backoffMs(row.attempts, policy));
    const changes = {
      dueAt,
      lastError: messageOf(error).slice(0, MAX_ERROR_LENGTH),
    } as Partial<Row>;
    // If this write fails too, the lease expires and the row is retried then.
    await this.release(row, changes).catch(() => undefined);
  }

  private async renew(): Promise<void> {
    const rows = [...this.held];
    if (rows.length === 0) {
      clearInterval(this.renewal);
      this.renewal = undefined;
      return;
    }
    const leasedUntil = after(this.clock.now(), LEASE_MS);
    try {
      while (rows.length > 0) {
        const some = rows.splice(0, ROWS_PER_RENEWAL);
        const owners = new Set(some.map(({ leaseOwner }) => leaseOwner));
        await this.database.execute(
          `UPDATE ${this.table.name} FORCE INDEX (PRIMARY) SET leased_until = ?
           WHERE id IN (?) AND lease_owner IN (?)`,
          [leasedUntil, some.map(({ id }) => id), [...owners]],
        );
      }
    } catch (error) {
      this.log.warn({ err: error }, 'leases were not renewed');
    }
  }
}
