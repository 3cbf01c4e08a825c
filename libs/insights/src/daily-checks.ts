import { Injectable } from '@nestjs/common';
import { after, Clock, HOUR_MS } from '#core';
import { Database } from '#db';
import { AccountStart } from '#payments';
import {
  addDays,
  BusinessCalendar,
  type Cover,
  coversDay,
  RUN_STATUSES,
  SETTLING_MS,
} from '#statements';

const DAYS_SHOWN = 14;
/** How long a report may take to start, or to finish, before it is late. */
const PATIENCE_MS = HOUR_MS;

export const CHECK_STATUSES = [...RUN_STATUSES, 'due', 'late', 'before_start'] as const;

/** Whether one business day is known to match. */
export interface DailyCheck {
  day: string;
  status: (typeof CHECK_STATUSES)[number];
  run_id: string | null;
  checked_at: string | null;
  rows_read: number;
  open_exceptions: number;
  error: string | null;
}

interface Run extends Cover {
  finishedAt: Date | null;
  rowsRead: number;
  lastError: string | null;
}

interface Day {
  day: string;
  start: Date;
  end: Date;
}

@Injectable()
export class DailyChecks {
  constructor(
    private readonly database: Database,
    private readonly accountStart: AccountStart,
    private readonly clock: Clock,
    private readonly calendar: BusinessCalendar,
  ) {}

  /** Oldest first, ending with the day before `today`. */
  async before(account: string, today: string): Promise<DailyCheck[]> {
    const days = Array.from({ length: DAYS_SHOWN }, (_, place): Day => {
      const day = addDays(today, place - DAYS_SHOWN);
      return { day, start: this.calendar.startOf(day), end: this.calendar.endOf(day) };
    });
    const [runs, open, ourStart] = await Promise.all([
      this.database.query<Run>(
        `SELECT id, status, from_at fromAt, until_at untilAt, started_at startedAt,
           finished_at finishedAt, rows_read rowsRead, last_error lastError
         FROM statement_runs WHERE account = ? AND source = 'api' AND until_at > ?
         ORDER BY started_at DESC, id DESC`,
        [account, days[0]?.start],
      ),
      this.openByDay(account, days),
      this.accountStart.of(account),
    ]);
    return days.map(({ day, start, end }, place) => {
      const run = runs.find((one) => coversDay(one, start, end));
      const openExceptions = open.get(place) ?? 0;
      return {
        day,
        status: run ? this.statusOf(run, openExceptions) : this.statusWithNoRun(end, ourStart),
        run_id: run?.id ?? null,
        checked_at: run?.finishedAt?.toISOString() ?? null,
        rows_read: run?.rowsRead ?? 0,
        open_exceptions: openExceptions,
        error: run?.status === 'incomplete' ? run.lastError : null,
      };
    });
  }

  private statusOf({ status, startedAt }: Run, openExceptions: number): DailyCheck['status'] {
    if (status === 'running' && after(startedAt, PATIENCE_MS) < this.clock.now()) return 'late';
    return status === 'clean' && openExceptions > 0 ? 'differences' : status;
  }

  private statusWithNoRun(end: Date, ourStart: Date | null): DailyCheck['status'] {
    if (!ourStart || ourStart >= end) return 'before_start';
    return after(end, SETTLING_MS + PATIENCE_MS) < this.clock.now() ? 'late' : 'due';
  }

  /** By the place of the day on which the money moved: a run of many days does not blame them all. */
  private async openByDay(account: string, days: Day[]): Promise<Map<number, number>> {
    const edges = [days[0]?.start, ...days.map(({ end }) => end)];
    // MySQL gives JSON_VALUE a collation of its own, which it will not mix with the connection's.
    const counts = await this.database.query<{ place: number; count: number }>(
      `SELECT ${edges.map(() => '(moved_at >= ?)').join(' + ')} - 1 place, COUNT(*) count
       FROM (SELECT COALESCE(CAST(JSON_VALUE(theirs, '$.at') AS CHAR),
               CAST(JSON_VALUE(ours, '$.at') AS CHAR),
               DATE_FORMAT(opened_at, '%Y-%m-%dT%T.000Z')) moved_at
             FROM exceptions WHERE account = ? AND status = 'open') unexplained
       GROUP BY place`,
      [...edges.map((edge) => edge?.toISOString()), account],
    );
    return new Map(counts.map(({ place, count }) => [place, count]));
  }
}
