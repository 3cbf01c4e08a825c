import type { Socket } from 'node:net';
import type { PoolConnection } from 'mysql2';
import type { DataSource, QueryRunner } from 'typeorm';
import { DatabaseUnavailableError } from './database-errors.js';

// Not @@server_id alone, which servers with no binary log leave at its default.
const WHICH_SERVER = "SELECT CONCAT_WS(' ', @@hostname, @@port, @@server_id) name";

export type Connection = PoolConnection & { stream: Socket };

/** Hands out the pool's connections, and notices when another server may be answering them. */
export class Connections {
  private readonly generationOf = new WeakMap<Connection, number>();
  private generation = 0;
  private server: string | undefined;
  private changes = 0;

  constructor(private readonly dataSource: DataSource) {}

  /** Goes up when a connection is lost or leads to another server: the data may since be older. */
  get epoch(): number {
    return this.changes;
  }

  /**
   * Uses no open connection again. After a failover they may all lead to the old primary, and one
   * that was opened for read-only transactions stays so.
   */
  retire(): void {
    this.generation++;
    this.changes++;
  }

  async acquire(): Promise<{ runner: QueryRunner; connection: Connection }> {
    for (;;) {
      const runner = this.dataSource.createQueryRunner();
      const connection = (await runner.connect().catch((error: unknown) => {
        this.changes++;
        throw new DatabaseUnavailableError(error);
      })) as Connection;
      if (!this.generationOf.has(connection)) this.watch(connection);
      if (this.generationOf.get(connection) === this.generation) return { runner, connection };
      connection.destroy();
      await runner.release();
    }
  }

  /** The question goes ahead of the caller's statement, so its answer is in before the caller's. */
  private watch(connection: Connection): void {
    const { generation } = this;
    this.generationOf.set(connection, generation);
    connection.stream.once('close', () => {
      // Retiring it has been counted already.
      if (generation === this.generation) this.changes++;
    });
    connection.query(WHICH_SERVER, (error, rows) => {
      const name = error ? undefined : (rows as { name: string }[])[0]?.name;
      if (this.server !== undefined && name !== this.server) this.changes++;
      this.server = name ?? this.server;
    });
  }
}
