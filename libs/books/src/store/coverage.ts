import { Injectable } from '@nestjs/common';
import { after } from '#core';
import { Database, type Table } from '#db';
import { providerOf } from '#providers';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { addDays, type Calendar, type Days } from '../calendar/calendar.js';
import { isComplete, Run } from './run.entity.js';

const API_RUN_FIELDS = [
  'id',
  'account',
  'status',
  'fromAt',
  'untilAt',
  'startedAt',
  'finishedAt',
  'rowsRead',
  'lastError',
  'provedFrom',
  'provedUntil',
] as const;

/** A run that listed days through the provider's API. */
export type ApiRun = Pick<Run, (typeof API_RUN_FIELDS)[number]> & { fromAt: Date; untilAt: Date };

/** Consecutive final days. `until` is exclusive, so the two are equal when there are none. */
export interface FinalDays {
  from: string;
  until: string;
}

/** The moment up to which a run saw all that the provider will ever book. */
export function finalUntil({
  account,
  untilAt,
  startedAt,
}: Pick<ApiRun, 'account' | 'untilAt' | 'startedAt'>): Date {
  const booked = after(startedAt, -providerOf(account).books.bookingLagMs);
  return booked < untilAt ? booked : untilAt;
}

/** Which days are final: read whole by complete runs that began after the booking lag. */
export class Coverage {
  private readonly ranges: FinalDays[];

  /** `runs` are oldest first. */
  constructor(
    private readonly runs: ApiRun[],
    private readonly calendar: Calendar,
  ) {
    const spans: { from: Date; until: Date }[] = [];
    const complete = runs.filter(isComplete);
    for (const run of complete.sort((left, right) => +left.fromAt - +right.fromAt)) {
      const [last, until] = [spans.at(-1), finalUntil(run)];
      if (!last || run.fromAt > last.until) spans.push({ from: run.fromAt, until });
      else if (until > last.until) last.until = until;
    }
    this.ranges = spans
      .map(({ from, until }) => ({
        from: calendar.firstDayFrom(from),
        until: calendar.dayOf(until),
      }))
      .filter(({ from, until }) => from < until);
  }

  isFinal(day: string): boolean {
    return this.ranges.some(({ from, until }) => from <= day && day < until);
  }

  /** The range that holds the day, or that ends where the day begins. */
  rangeAt(day: string): FinalDays {
    const range = this.ranges.find(({ from, until }) => from <= day && day <= until);
    return range ?? { from: day, until: day };
  }

  /** Those of the days that are not final. */
  gapsIn({ from, to }: Days): Days[] {
    const gaps: Days[] = [];
    for (let day = from; day <= to; day = addDays(day, 1)) {
      if (this.isFinal(day)) continue;
      const last = gaps.at(-1);
      if (last?.to === addDays(day, -1)) last.to = day;
      else gaps.push({ from: day, to: day });
    }
    return gaps;
  }

  /** The runs that have any part of the days, oldest first. */
  runsOf({ from, to }: Days): ApiRun[] {
    const [start, end] = [this.calendar.startOf(from), this.calendar.endOf(to)];
    return this.runs.filter(({ fromAt, untilAt }) => fromAt < end && untilAt > start);
  }

  /** Whether one run has set all of the days against the provider's balance. */
  isProved({ from, to }: Days): boolean {
    const [start, end] = [this.calendar.startOf(from), this.calendar.endOf(to)];
    return this.runs.some(
      ({ provedFrom, provedUntil }) =>
        provedFrom !== null && provedUntil !== null && provedFrom <= start && provedUntil >= end,
    );
  }
}

@Injectable()
export class Coverages {
  private readonly table: Table<Run>;

  constructor(
    database: Database,
    private readonly calendar: BusinessCalendar,
  ) {
    this.table = database.table(Run);
  }

  /** `finishingId` is a run that has read all of its days, and is counted as complete. */
  async of(account: string, finishingId?: string): Promise<Coverage> {
    const runs = await this.table.selecting([...API_RUN_FIELDS])(
      "WHERE account = ? AND source = 'api' ORDER BY started_at, id",
      [account],
    );
    for (const run of runs) if (run.id === finishingId) run.status = 'complete';
    return new Coverage(runs as ApiRun[], this.calendar);
  }
}
