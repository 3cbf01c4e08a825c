import { type Bench, format } from './bench.js';
import { median } from './statistics.js';
import { type Processes, withCpu } from './usage.js';

export interface Measured {
  count: number;
  perSecond: number;
  medianMs?: number;
  p99Ms?: number;
  cpuMs: Record<string, number>;
}

export interface Summary extends Required<Omit<Measured, 'count'>> {
  name: string;
  rates: number[];
}

/**
 * Gives each contender a turn to warm up, then one in every round, so that a change in the machine's
 * speed reaches them all. Each figure is the median of the rounds.
 */
export async function inTurns<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<Measured>>,
) {
  const turns = Object.entries<() => Promise<Measured>>(contenders).map(([name, turn]) => ({
    name,
    turn,
    results: [] as Measured[],
  }));
  for (const { turn } of turns) await turn();
  for (let round = 0; round < rounds; round++) {
    for (const { turn, results } of turns) results.push(await turn());
  }
  const summaries = turns.map(({ name, results }) => [name, summarise(name, results)]);
  return Object.fromEntries(summaries) as Record<Name, Summary>;
}

export function summarise(name: string, results: Measured[]): Summary {
  const medianOf = (pick: (result: Measured) => number | undefined) =>
    median(results.map((result) => pick(result) ?? NaN));
  const cpuMs = Object.keys(results[0]!.cpuMs).map((process) => [
    process,
    medianOf((result) => result.cpuMs[process]),
  ]);
  return {
    name,
    rates: results.map(({ perSecond }) => perSecond),
    perSecond: medianOf(({ perSecond }) => perSecond),
    medianMs: medianOf(({ medianMs }) => medianMs),
    p99Ms: medianOf(({ p99Ms }) => p99Ms),
    cpuMs: Object.fromEntries(cpuMs),
  };
}

/** Times work that is over when `finish` resolves. */
export function timed(processes: Processes, count: number, finish: () => Promise<unknown>) {
  return withCpu(processes, async () => {
    const startedMs = performance.now();
    await finish();
    return { count, perSecond: count / ((performance.now() - startedMs) / 1000) };
  });
}

export function show(bench: Bench, ...summaries: Summary[]) {
  for (const { name, rates, perSecond, medianMs, p99Ms, cpuMs } of summaries) {
    bench.figure(name, perSecond, 'a second');
    const latency = medianMs ? `median ${format(medianMs)} ms, p99 ${format(p99Ms)} ms; ` : '';
    bench.note(`    ${latency}rounds: ${rates.map(Math.round).join(' ')}`);
    const shares = Object.entries(cpuMs).map(([process, ms]) => `${process} ${ms.toFixed(3)}`);
    bench.note(`    CPU ms for each: ${shares.join(', ')}`);
  }
}
