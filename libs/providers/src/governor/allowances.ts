import { Injectable } from '@nestjs/common';
import { after, Clock, Log, newId, SECOND_MS } from '#core';
import { Database } from '#db';

const PUBLISH_EVERY_MS = 250;
// Longer than the gap between two calls at the slowest pace.
const VALID_FOR_MS = 2 * SECOND_MS;

export interface Allowance {
  /** Of all the replicas together. */
  paymentsPerSecond: number;
  replicas: number;
}

/** While the rate limit holds up an account's payments, each replica says here how many it can serve. */
@Injectable()
export class Allowances {
  private readonly replica = newId('rep');
  private readonly publishedAtMs = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  publish(account: string, paymentsPerSecond: number): void {
    const nowMs = performance.now();
    if (nowMs - (this.publishedAtMs.get(account) ?? -Infinity) < PUBLISH_EVERY_MS) return;
    this.publishedAtMs.set(account, nowMs);
    const values = [paymentsPerSecond, after(this.clock.now(), VALID_FOR_MS)];
    this.database
      .execute(
        `INSERT INTO allowances (account, replica, payments_per_second, expires_at)
         VALUES (?, ?, ?, ?) ON DUPLICATE KEY UPDATE payments_per_second = ?, expires_at = ?`,
        [account, this.replica, ...values, ...values],
      )
      .catch((error: unknown) => this.log.warn({ err: error }, 'the allowance was not shared'));
  }

  /** Gives `undefined` while no replica is held up. */
  async of(account: string): Promise<Allowance | undefined> {
    const [allowance] = await this.database.query<Allowance>(
      `SELECT SUM(payments_per_second) paymentsPerSecond, COUNT(*) replicas
       FROM allowances WHERE account = ? AND expires_at > ?`,
      [account, this.clock.now()],
    );
    return allowance?.replicas ? allowance : undefined;
  }

  purgeExpired(): Promise<number> {
    const sql = 'DELETE FROM allowances WHERE expires_at < ?';
    return this.database.executeInBatches(sql, [this.clock.now()]);
  }
}
