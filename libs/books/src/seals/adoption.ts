import { Injectable } from '@nestjs/common';
import { type AuditActor, AuditQueries } from '#audit';
import { Database, type Lease, toStatements } from '#db';
import { type SourcedRow, sourceStatements } from '../bookkeeping/row-sources.js';
import type { TrailEntry } from '../exceptions/exception.entity.js';
import { Trail } from '../exceptions/trail.js';
import { BooksLock } from '../sql/books-lock.js';
import { inPages } from '../sql/paging.js';
import { commitAll, SCAN_DEADLINE_MS, toReplacements } from '../sql/statements.js';
import { ClosedPeriods } from '../store/closed-periods.js';
import { CloseEntries } from './close-entries.js';

const PAGE_ROWS = 500;

export interface Adopted {
  trail_lines: number;
  months: number;
}

/** What one person took in on one UTC day. */
export interface PastAdoption extends Adopted {
  day: string;
  by: string;
}

/**
 * Takes into the audit log the trail lines and closed months that a version without one wrote. It
 * vouches for them as they are now, so nothing may call it on a timer.
 */
@Injectable()
export class Adoption {
  constructor(
    private readonly database: Database,
    private readonly lock: BooksLock,
    private readonly trail: Trail,
    private readonly closed: ClosedPeriods,
    private readonly entries: CloseEntries,
    private readonly audit: AuditQueries,
  ) {}

  /** It can be run again after an interruption. */
  async adopt(actor: AuditActor): Promise<Adopted> {
    const adopted = { trail_lines: 0, months: 0 };
    const accounts = await this.database.query<{ account: string }>(
      `SELECT DISTINCT account FROM exceptions UNION SELECT account FROM closed_periods
       UNION SELECT DISTINCT account FROM statement_rows`,
      [],
      SCAN_DEADLINE_MS,
    );
    for (const { account } of accounts) {
      await this.lock.hold(account, Infinity, async (lease) => {
        adopted.trail_lines += await this.adoptTrails(lease, account, actor);
        adopted.months += await this.adoptMonths(lease, account, actor);
        await this.indexUnmatchedRows(lease, account);
      });
    }
    return adopted;
  }

  /** Oldest first. Nothing proves these records from before that day, so a verdict must show them. */
  async history(): Promise<PastAdoption[]> {
    const past: PastAdoption[] = [];
    for (const entry of await this.audit.ofActions(['trail.adopt', 'period.adopt'])) {
      const [day, by] = [entry.created_at.slice(0, 10), entry.actor.name];
      let last = past.at(-1);
      if (last?.day !== day || last.by !== by) {
        last = { day, by, trail_lines: 0, months: 0 };
        past.push(last);
      }
      if (entry.action === 'period.adopt') last.months++;
      else last.trail_lines += Number(entry.after?.lines);
    }
    return past;
  }

  private async adoptTrails(lease: Lease, account: string, actor: AuditActor): Promise<number> {
    let count = 0;
    const pages = inPages<TrailEntry>((last) =>
      this.trail.lines.select(
        `FORCE INDEX (by_entry) WHERE entry_id IS NULL AND id > ?
         AND (SELECT account FROM exceptions e WHERE e.id = exception_id) = ?
         ORDER BY id LIMIT ${PAGE_ROWS}`,
        [last?.id ?? '', account],
      ),
    );
    for await (const page of pages) {
      const after = { lines: page.length, from: page[0]?.createdAt, to: page.at(-1)?.createdAt };
      const { lines, entry } = this.trail.writes(page, {
        ...{ actor, action: 'trail.adopt', account, subject: 'exceptions' },
        ...{ before: null, after },
      });
      await commitAll(lease, [...toReplacements(lines), ...toStatements([entry])]);
      count += page.length;
    }
    return count;
  }

  /** That version did not index them, and erasure would miss them. */
  private async indexUnmatchedRows(lease: Lease, account: string): Promise<void> {
    const pages = inPages<SourcedRow>((last) =>
      this.database.query(
        `SELECT account, id, source_id sourceId, payment_ref paymentRef, tagged_id taggedId,
           payment_id paymentId
         FROM statement_rows FORCE INDEX (PRIMARY)
         WHERE account = ? AND id > ? AND payment_id IS NULL ORDER BY id LIMIT ${PAGE_ROWS}`,
        [account, last?.id ?? ''],
        SCAN_DEADLINE_MS,
      ),
    );
    for await (const rows of pages) await commitAll(lease, sourceStatements(rows));
  }

  private async adoptMonths(lease: Lease, account: string, actor: AuditActor): Promise<number> {
    let count = 0;
    const logged = (await this.entries.of(account)).map(({ subject }) => subject);
    for (const { month } of await this.closed.all(account)) {
      const period = !logged.includes(month) && (await this.closed.get(account, month));
      if (!period) continue;
      await lease.transaction((transaction) =>
        this.entries.record(transaction, period, actor, 'period.adopt'),
      );
      count++;
    }
    return count;
  }
}
