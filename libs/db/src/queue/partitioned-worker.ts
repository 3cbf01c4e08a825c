import { getOrAdd } from '#core';
import { QueueWorker, type QueueWorkerOptions } from './queue-worker.js';
import type { Queued } from './queued.entity.js';
import type { WorkQueue } from './work-queue.js';

/** A worker for each value of a column, so that one partition's backlog holds up no other. */
export class PartitionedWorker<Row extends Queued> {
  private readonly workers = new Map<string, QueueWorker<Row>>();
  private failure: Error | undefined;
  private stopped = false;

  constructor(
    private readonly queue: WorkQueue<Row>,
    private readonly column: string,
    private readonly optionsFor: (partition: string) => Omit<QueueWorkerOptions<Row>, 'only'>,
  ) {}

  /** Starts what is due without waiting for it. A failure to lease is thrown by the next call. */
  async startDue(now: () => Date): Promise<void> {
    for (const worker of await this.dueWorkers(now())) {
      worker.fill(now).catch((error: Error) => (this.failure = error));
    }
    const { failure } = this;
    this.failure = undefined;
    if (failure) throw failure;
  }

  /** Finishes the work of every row that was due by `dueBy`, even if it changes partition. */
  async pass(dueBy: Date): Promise<void> {
    for (let due; (due = await this.dueWorkers(dueBy)).length > 0;) {
      await Promise.all(due.map((worker) => worker.pass(dueBy)));
    }
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all([...this.workers.values()].map((worker) => worker.stop()));
  }

  private async dueWorkers(dueBy: Date): Promise<QueueWorker<Row>[]> {
    const partitions = await this.queue.duePartitions(this.column, dueBy);
    if (this.stopped) return [];
    return partitions.map((partition) =>
      getOrAdd(this.workers, partition, () => {
        const only: [string, string] = [`${this.column} = ?`, partition];
        return new QueueWorker(this.queue, { ...this.optionsFor(partition), only });
      }),
    );
  }
}
