import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { type AuditActor, SYSTEM_ACTOR } from '#audit';
import { CodedError } from '#core';
import { Database, type Lease } from '#db';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { addMonths, daysOf } from '../calendar/calendar.js';
import { payoutsInTransit } from '../deposits/in-transit.js';
import { DayTotals } from '../rows/day-totals.js';
import { BooksLock, LOCK_WAIT_MS } from '../sql/books-lock.js';
import { commitAll, SCAN_DEADLINE_MS } from '../sql/statements.js';
import { ClosedPeriods } from '../store/closed-periods.js';
import { ClosedPeriod } from '../store/period.entity.js';
import { type JournalEntry, journalOf, type TransitPayout } from '../store/snapshot.js';
import { bankItems, readBankMovements } from './bank-items.js';
import { differenceItems, ofKnownPayouts } from './difference-items.js';
import { FrozenItems } from './frozen-items.js';
import type { JournalItem } from './journal-item.entity.js';
import { readRowSums, rowItems } from './row-items.js';

export interface MonthItems {
  isClosed: boolean;
  /** What the items must add up to. */
  journal: JournalEntry[];
  items: JournalItem[];
}

/**
 * A month's journal, divided by day, payout, tenant and type of fee. A row's payout and book and a
 * payout's deposit can all change later, so a close freezes the items.
 */
@Injectable()
export class JournalItems {
  constructor(
    private readonly database: Database,
    private readonly closed: ClosedPeriods,
    private readonly dayTotals: DayTotals,
    private readonly frozen: FrozenItems,
    private readonly calendar: BusinessCalendar,
    private readonly lock: BooksLock,
  ) {}

  async of(account: string, month: string): Promise<MonthItems> {
    if ((await this.frozen.lacking(this.database.dataSource.manager, account, month)).length > 0) {
      await this.lock.hold(account, LOCK_WAIT_MS, (lease) =>
        this.freezeClosed(lease, account, month),
      );
    }
    // One snapshot, so that a run or a close cannot commit between two of the reads.
    const found = await this.scan((manager) =>
      manager.transaction('REPEATABLE READ', (snapshot) => this.read(snapshot, account, month)),
    );
    return found ?? this.of(account, month);
  }

  /** Statements to commit with a close. `lease` is that of the account's `BooksLock`. */
  async freezing(
    lease: Lease,
    { account, month, snapshot }: Pick<ClosedPeriod, 'account' | 'month' | 'snapshot'>,
    actor: AuditActor,
  ): Promise<string[]> {
    try {
      await this.freezeClosed(lease, account, month);
      const { items } = await this.scan((manager) =>
        this.compute(manager, account, month, snapshot.in_transit),
      );
      return await this.frozen.freezing(account, month, items, actor);
    } catch (error) {
      if (!(error instanceof CodedError && error.code === 'journal_not_exportable')) throw error;
      throw new CodedError('period_not_closable', error.message, { blockers: [error.message] });
    }
  }

  /** Those that an earlier version closed. Oldest first, as each corrects the ones before it. */
  private async freezeClosed(lease: Lease, account: string, upTo: string): Promise<void> {
    for (const month of await this.frozen.lacking(
      this.database.dataSource.manager,
      account,
      upTo,
    )) {
      const { items } = await this.scan((manager) => this.compute(manager, account, month));
      await commitAll(lease, await this.frozen.freezing(account, month, items, SYSTEM_ACTOR));
    }
  }

  private scan<Result>(read: (manager: EntityManager) => Promise<Result>): Promise<Result> {
    return this.database.withRunner(SCAN_DEADLINE_MS, ({ manager }) => read(manager));
  }

  /** Undefined if a replica of an earlier version has just closed a month. */
  private async read(
    manager: EntityManager,
    account: string,
    month: string,
  ): Promise<MonthItems | undefined> {
    if ((await this.frozen.lacking(manager, account, month)).length > 0) return undefined;
    const period = await manager.findOneBy(ClosedPeriod, { account, month });
    if (!period) return { isClosed: false, ...(await this.compute(manager, account, month)) };
    const items = await this.frozen.of(manager, account, month);
    return { isClosed: true, journal: period.snapshot.journal, items };
  }

  /** `inTransit` is what a close that is under way will freeze. */
  private async compute(
    manager: EntityManager,
    account: string,
    month: string,
    inTransit?: TransitPayout[],
  ): Promise<Omit<MonthItems, 'isClosed'>> {
    const days = daysOf(month);
    const totals = await this.dayTotals.of(account, days, manager);
    const items = [
      ...rowItems(totals, await readRowSums(manager, account, days)),
      ...(await this.atBank(manager, account, month)),
    ];
    const differences = differenceItems(days.to, items, {
      opening: await this.inTransit(manager, account, addMonths(month, -1)),
      closing: inTransit ?? (await this.inTransit(manager, account, month)),
    });
    return {
      journal: journalOf(totals),
      items: [...items, ...(await ofKnownPayouts(manager, account, differences))],
    };
  }

  /** Only the month after the last closed one corrects what the closed ones have booked. */
  private async atBank(
    manager: EntityManager,
    account: string,
    month: string,
  ): Promise<JournalItem[]> {
    const days = daysOf(month);
    const closed = await this.closed.headers(account, manager);
    const followsClose = closed.some((period) => period.month === addMonths(month, -1));
    const from = followsClose ? `${closed[0]?.month}-01` : days.from;
    const movements = await readBankMovements(manager, account, { from, to: days.to });
    const booked = followsClose ? await this.frozen.atBank(manager, account, month) : [];
    return bankItems(days.from, movements, booked);
  }

  private async inTransit(
    manager: EntityManager,
    account: string,
    month: string,
  ): Promise<TransitPayout[]> {
    const period = await manager.findOneBy(ClosedPeriod, { account, month });
    if (period) return period.snapshot.in_transit;
    const lastDay = daysOf(month).to;
    const monthEnd = { end: this.calendar.endOf(lastDay), lastDay };
    return payoutsInTransit(manager, account, monthEnd, false);
  }
}
