import { createHash } from 'node:crypto';
import { MINUTE_MS } from '#core';
import { LINE_PREFIX } from '../rows/row.entity.js';

/**
 * Ids for the lines of a payout's page, which has none. They leave out the amounts and the time zone,
 * so a file that is corrected, or imported again under another zone, names the same lines.
 */
export class LineIds {
  private readonly counts = new Map<string, number>();

  /** `source` is the line's ID, and `clockMs` its time as written. */
  next(category: string, source: string | null, clockMs: number): string {
    // A charge has one line, but it can have two refunds in a minute.
    if (category === 'charge' && source !== null) return LINE_PREFIX + source;
    const key = `${category} ${source} ${Math.floor(clockMs / MINUTE_MS)}`;
    const count = (this.counts.get(key) ?? 0) + 1;
    this.counts.set(key, count);
    return LINE_PREFIX + createHash('sha256').update(`${key} ${count}`).digest('hex').slice(0, 24);
  }

  /** For the start of a file that was joined on, and may repeat the one before. */
  restart(): void {
    this.counts.clear();
  }
}
