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

/** A day is told at most twice: that its report is overdue, and its final verdict. */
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

  /** The latest day that has news, in full, and a summary of any before it. */
  async untold(account: string): Promise<Message | undefined> {
    const idOf = (day: string, stage: Stage): string => `day ${account} ${day} ${stage}`;
    const days = await this.days(account);
    const told = await this.told(days.flatMap((day) => [idOf(day, 'overdue'), idOf(day, 'final')]));
    const unsettled = days.filter((day) => !told.has(idOf(day, 'final')));
    const checks = await this.checksOf(account, unsettled);
    const news = checks.flatMap((check) => {
      const stage = stageOf(check);
      const id = stage && idOf(check.day, stage);
      return id && !told.has(id) ? [{ check, id }] : [];
    });
    const latest = news.at(-1)?.check;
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
      earlier: news.slice(0, -1).map(({ check }) => check),
    });
    return { account, lines, notificationIds: news.map(({ id }) => id) };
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

  private async told(ids: string[]): Promise<Set<string>> {
    const sql = 'SELECT id FROM sent_notifications WHERE id IN (?)';
    return new Set((await this.database.query<{ id: string }>(sql, [ids])).map(({ id }) => id));
  }

  /** Each unbroken stretch is read at once, and the days between them not at all. */
  private async checksOf(account: string, days: string[]): Promise<DailyCheckDto[]> {
    const stretches: { from: string; to: string }[] = [];
    for (const day of days) {
      const last = stretches.at(-1);
      if (last?.to === addDays(day, -1)) last.to = day;
      else stretches.push({ from: day, to: day });
    }
    const checks: DailyCheckDto[] = [];
    for (const stretch of stretches) checks.push(...(await this.checks.of(account, stretch)));
    return checks;
  }
}

function stageOf({ status, verdict }: DailyCheckDto): Stage | undefined {
  if (status === 'late' || status === 'incomplete') return 'overdue';
  return (status === 'clean' || status === 'differences') && !verdict.so_far ? 'final' : undefined;
}
