import { Injectable } from '@nestjs/common';
import { after } from '#core';
import { Database, type Table } from '#db';
import { providerOf } from '#providers';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { addDays, type Calendar, type Days } from '../calendar/calendar.js';
import { isComplete, Run } from './run.entity.js';

const COVER = [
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

/** A run of days against Stripe. */
export type Cover = Pick<Run, (typeof COVER)[number]> & { fromAt: Date; untilAt: Date };

/** An unbroken run of final days. `until` is left out, so the two are equal when there are none. */
export interface Stretch {
  from: string;
  until: string;
}

/** The moment up to which a run saw all that Stripe will ever book. */
export function finalUntil({
  account,
  untilAt,
  startedAt,
}: Pick<Cover, 'account' | 'untilAt' | 'startedAt'>): Date {
  const booked = after(startedAt, -providerOf(account).books.bookingLagMs);
  return booked < untilAt ? booked : untilAt;
}

/** Which days are final: seen whole by complete runs that began after Stripe had booked all of them. */
export class Coverage {
  private readonly stretches: Stretch[];

  /** `runs` are oldest first. */
  constructor(
    private readonly runs: Cover[],
    private readonly calendar: Calendar,
  ) {
    const spans: { from: Date; until: Date }[] = [];
    const complete = runs.filter(isComplete);
    for (const run of complete.sort((left, right) => +left.fromAt - +right.fromAt)) {
      const [last, until] = [spans.at(-1), finalUntil(run)];
      if (!last || run.fromAt > last.until) spans.push({ from: run.fromAt, until });
      else if (until > last.until) last.until = until;
    }
    this.stretches = spans
      .map(({ from, until }) => ({
        from: calendar.firstDayFrom(from),
        until: calendar.dayOf(until),
      }))
      .filter(({ from, until }) => from < until);
  }

  isFinal(day: string): boolean {
    return this.stretches.some(({ from, until }) => from <= day && day < until);
  }

  /** The stretch that holds the day, or that ends where the day begins. */
  stretchAt(day: string): Stretch {
    const stretch = this.stretches.find(({ from, until }) => from <= day && day <= until);
    return stretch ?? { from: day, until: day };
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
  runsOf({ from, to }: Days): Cover[] {
    const [start, end] = [this.calendar.startOf(from), this.calendar.endOf(to)];
    return this.runs.filter(({ fromAt, untilAt }) => fromAt < end && untilAt > start);
  }

  /** Whether one run has set all of the days against Stripe's balance. */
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
    const runs = await this.table.selecting([...COVER])(
      "WHERE account = ? AND source = 'api' ORDER BY started_at, id",
      [account],
    );
    for (const run of runs) if (run.id === finishingId) run.status = 'complete';
    return new Coverage(runs as Cover[], this.calendar);
  }
}
