import { Injectable } from '@nestjs/common';
import { Database } from '../queries/database.js';

/** The id in our provider metadata, which tells deployments that share an account apart. */
@Injectable()
export class Deployment {
  private known: string | undefined;

  constructor(private readonly database: Database) {}

  async id(): Promise<string> {
    this.known ??= (await this.database.query<{ id: string }>('SELECT id FROM deployment'))[0]?.id;
    if (!this.known) throw new Error('The deployment has no id: run `payonce migrate`');
    return this.known;
  }
}
