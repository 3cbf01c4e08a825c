import { Injectable } from '@nestjs/common';
import { CodedError } from '#core';
import { Database } from '../queries/database.js';
import { packetLimitProblem } from '../connection/packets.js';

@Injectable()
export class Readiness {
  constructor(private readonly database: Database) {}

  /** Throws unless the server would take a payment's writes. */
  async requireWritable(): Promise<void> {
    const problem = await this.settingsProblem();
    if (problem) {
      // A replica that is not ready gets no traffic, so nothing else would find the new primary.
      this.database.connections.retire();
      throw new CodedError('database_unavailable', problem);
    }
    // Locks no row and changes none, but is refused wherever a write would be.
    await this.database.execute('UPDATE deployment SET id = id WHERE singleton = 0');
  }

  /** `read_only` is asked for because it does not stop an administrator's writes. */
  private async settingsProblem(): Promise<string | undefined> {
    const [server] = await this.database.query<{ readOnly: number | string; packet: number }>(
      'SELECT @@global.read_only readOnly, @@global.max_allowed_packet packet',
    );
    // MariaDB 12 answers with a word.
    if (server?.readOnly !== 0 && server?.readOnly !== 'OFF') return 'The database is read-only';
    return packetLimitProblem(server.packet);
  }
}
