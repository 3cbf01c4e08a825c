import { Injectable } from '@nestjs/common';
import { after, Clock, digest, HOUR_MS, newSecret } from '#core';
import { Database, type Table } from '#db';
import type { StaffCaller } from './caller.js';
import { StaffSession } from './staff-session.entity.js';

/** A working day. Use does not extend it. */
export const STAFF_SESSION_MS = 12 * HOUR_MS;

/** Stands in for a staff key in a browser, so that the page never has to keep the key. */
@Injectable()
export class StaffSessions {
  private readonly table: Table<StaffSession>;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    this.table = database.table(StaffSession);
  }

  /** Gives the secret, which is stored nowhere. */
  async open({ keyId }: StaffCaller): Promise<string> {
    const now = this.clock.now();
    await this.database.executeInBatches('DELETE FROM staff_sessions WHERE expires_at <= ?', [now]);
    const secret = newSecret('po_session');
    const expiresAt = after(now, STAFF_SESSION_MS);
    await this.database.commit([
      this.table.insert({ secretDigest: digest(secret), keyId, expiresAt }),
    ]);
    return secret;
  }

  /** Not cached: a sign-out or a revoked key ends the session at once on every replica. */
  async authenticate(secret: string): Promise<StaffCaller | undefined> {
    const [caller] = await this.database.query<StaffCaller>(
      `SELECT k.role, k.id keyId, k.name FROM staff_sessions s JOIN api_keys k ON k.id = s.key_id
       WHERE s.secret_digest = ? AND s.expires_at > ? AND k.revoked_at IS NULL`,
      [digest(secret), this.clock.now()],
    );
    return caller;
  }

  async close(secret: string): Promise<void> {
    const sql = 'DELETE FROM staff_sessions WHERE secret_digest = ?';
    await this.database.execute(sql, [digest(secret)]);
  }
}
