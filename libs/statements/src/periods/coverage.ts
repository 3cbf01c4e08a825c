import { addDays, type Calendar, type Days, nameOf } from '../calendar.js';
import type { RunStatus } from '../runs/run.entity.js';

/** A run against Stripe. */
export interface Cover {
  id: string;
  status: RunStatus;
  fromAt: Date;
  untilAt: Date;
  startedAt: Date;
}

/**
 * Why these days are not known to be whole, in sentences. Each day needs a complete run that began
 * after the day had ended, and no unfinished run since.
 */
export function gapsIn({ from, to }: Days, runs: Cover[], calendar: Calendar): string[] {
  const unfinished = new Set<Cover>();
  const uncovered: Days[] = [];
  for (let day = from; day <= to; day = addDays(day, 1)) {
    const [start, end] = [calendar.startOf(day), calendar.endOf(day)];
    const touching = runs.filter(({ fromAt, untilAt }) => fromAt < end && untilAt > start);
    const proof = touching.findLastIndex((run) => isComplete(run) && coversDay(run, start, end));
    const since = touching.slice(proof + 1).filter((run) => !isComplete(run));
    for (const run of since) unfinished.add(run);
    if (proof >= 0 || since.length > 0) continue;
    const stretch = uncovered.at(-1);
    if (stretch?.to === addDays(day, -1)) stretch.to = day;
    else uncovered.push({ from: day, to: day });
  }
  return [
    ...[...unfinished].map(
      ({ id, status }) => `The run ${id} is ${status}. It must finish, or its days be run again.`,
    ),
    ...uncovered.map((days) => `No complete run against Stripe covers ${nameOf(days)}.`),
  ];
}

/** A run that began before the day had ended did not see all of it. */
export function coversDay(run: Cover, start: Date, end: Date): boolean {
  return run.fromAt <= start && run.untilAt >= end && run.startedAt >= end;
}

function isComplete({ status }: Cover): boolean {
  return status === 'clean' || status === 'differences';
}
