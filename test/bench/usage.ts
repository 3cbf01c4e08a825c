import pidusage from 'pidusage';

/** Process ids, by the name to show. */
export type Processes = Record<string, number>;

/** Runs `work`, and adds the processor time that each process spent on each of its `count` items. */
export async function withCpu<Result extends { count: number }>(
  processes: Processes,
  work: () => Promise<Result>,
) {
  const pids = Object.values(processes);
  const before = await pidusage(pids);
  const result = await work();
  const after = await pidusage(pids);
  const spentMs = (pid: number) => (after[pid]!.ctime - before[pid]!.ctime) / result.count;
  const cpuMs = Object.entries(processes).map(([name, pid]) => [name, spentMs(pid)] as const);
  return { ...result, cpuMs: Object.fromEntries(cpuMs) };
}

/** Runs `work`, and adds a process's resident memory in megabytes, sampled five times a second. */
export async function withMemory<Result>(pid: number, work: () => Promise<Result>) {
  const sample = async () => (await pidusage(pid)).memory / 1e6;
  const samples = [sample()];
  const timer = setInterval(() => samples.push(sample()), 200);
  const result = await work().finally(() => clearInterval(timer));
  return { ...result, memoryMb: await Promise.all([...samples, sample()]) };
}
