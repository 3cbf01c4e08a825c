import { type Connection, createConnection, type ResultSetHeader } from 'mysql2/promise';
import { isContention, retrying } from '#db';

/** The service's tables through a plain connection, with none of its code in between. */
export class Rows {
  private constructor(private readonly connection: Connection) {}

  static async using<Result>(uri: string, work: (rows: Rows) => Promise<Result>): Promise<Result> {
    const connection = await createConnection({
      uri,
      timezone: 'Z',
      typeCast: (field, next) => (field.type === 'VAR_STRING' ? field.string('utf8') : next()),
    });
    // Between two queries, a lost connection is an event, and the next query fails.
    connection.on('error', () => undefined);
    try {
      // On a cluster, reads then see what every node has committed. MySQL skips the comment.
      await connection.query('/*M! SET wsrep_sync_wait = @@wsrep_on */');
      return await work(new Rows(connection));
    } finally {
      connection.destroy();
    }
  }

  async select<Row>(sql: string, parameters: unknown[] = []): Promise<Row[]> {
    return (await this.connection.query(sql, parameters))[0] as Row[];
  }

  /** Makes a job due, and gives the time. A run in progress is left to finish first. */
  async bringJobForward(job: string): Promise<Date | undefined> {
    const now = new Date();
    const sql = 'UPDATE jobs SET due_at = ? WHERE id = ? AND lease_owner IS NULL';
    return (await this.update(sql, [now, job])) > 0 ? now : undefined;
  }

  /** Gives the number of rows that matched. The service writes the same rows, so the two can deadlock. */
  async update(sql: string, parameters: unknown[]): Promise<number> {
    const [{ affectedRows }] = await retrying(isContention, () =>
      this.connection.query<ResultSetHeader>(sql, parameters),
    );
    return affectedRows;
  }
}
