import { Injectable } from '@nestjs/common';
import { Clock } from '#core';
import { Database } from '#db';
import { AccountStart } from '#payments';
import {
  addDays,
  BusinessCalendar,
  type DailyCheckDto,
  DailyChecks,
  RunQueries,
  Verdicts,
} from '#books';
import type { Message } from './message.js';
import { verdictLines } from './verdict.text.js';

const LOOK_BACK_DAYS = 90;

/** A day gets at most two messages: that its report is overdue, and its final verdict. */
type Stage = 'overdue' | 'final';

@Injectable()
export class DailyVerdicts {
  constructor(
    private readonly database: Database,
    private readonly checks: DailyChecks,
    private readonly verdicts: Verdicts,
    private readonly runs: RunQueries,
    private readonly accountStart: AccountStart,
    private readonly calendar: BusinessCalendar,
    private readonly clock: Clock,
  ) {}

  /** The latest day with something unsent, in full, and a summary of any before it. */
  async nextMessage(account: string): Promise<Message | undefined> {
    const idOf = (day: string, stage: Stage): string => `day ${account} ${day} ${stage}`;
    const days = await this.days(account);
    const sent = await this.sent(days.flatMap((day) => [idOf(day, 'overdue'), idOf(day, 'final')]));
    const notFinal = days.filter((day) => !sent.has(idOf(day, 'final')));
    const checks = await this.checksOf(account, notFinal);
    const unsent = checks.flatMap((check) => {
      const stage = stageOf(check);
      const id = stage && idOf(check.day, stage);
      return id && !sent.has(id) ? [{ check, id }] : [];
    });
    const latest = unsent.at(-1)?.check;
    if (!latest) return undefined;
    // The schedule catches up a day at a time. Those days wait for the last, to make one message.
    if (checks.some(({ day, status }) => day > latest.day && status === 'late')) return undefined;

    const { day, run_id: runId } = latest;
    const subject = this.verdicts.subjectOfDay(account, day);
    const lines = verdictLines({
      account,
      check: latest,
      balance:
        runId && stageOf(latest) === 'final' ? (await this.runs.get(runId)).balance : undefined,
      openElsewhere: await this.verdicts.openElsewhere(subject),
      earlier: unsent.slice(0, -1).map(({ check }) => check),
    });
    return { account, lines, notificationIds: unsent.map(({ id }) => id) };
  }

  /** From the account's first payment to yesterday, which is always among them. */
  private async days(account: string): Promise<string[]> {
    const now = this.clock.now();
    const first = this.calendar.dayOf((await this.accountStart.of(account)) ?? now);
    const days: string[] = [];
    let day = this.calendar.dayOf(now);
    do {
      day = addDays(day, -1);
      days.unshift(day);
    } while (day > first && days.length < LOOK_BACK_DAYS);
    return days;
  }

  private async sent(ids: string[]): Promise<Set<string>> {
    const sql = 'SELECT id FROM sent_notifications WHERE id IN (?)';
    return new Set((await this.database.query<{ id: string }>(sql, [ids])).map(({ id }) => id));
  }

  /** Reads each range of consecutive days at once, and skips the days between. */
  private async checksOf(account: string, days: string[]): Promise<DailyCheckDto[]> {
    const ranges: { from: string; to: string }[] = [];
    for (const day of days) {
      const last = ranges.at(-1);
      if (last?.to === addDays(day, -1)) last.to = day;
      else ranges.push({ from: day, to: day });
    }
    const checks: DailyCheckDto[] = [];
    for (const range of ranges) checks.push(...(await this.checks.of(account, range)));
    return checks;
  }
}

function stageOf({ status, verdict }: DailyCheckDto): Stage | undefined {
  if (status === 'late' || status === 'incomplete') return 'overdue';
  return (status === 'clean' || status === 'differences') && !verdict.so_far ? 'final' : undefined;
}
