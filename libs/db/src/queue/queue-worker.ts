import { untilDeadline } from '#core';
import type { Queued } from './queued.entity.js';
import type { Condition } from '../queries/paging.js';
import type { WorkQueue } from './work-queue.js';

const BATCH_WAIT_MS = 100;

export interface QueueWorkerOptions<Row> {
  concurrency: () => number;
  /** Oldest row first, always. Otherwise rows are taken from both ends of the queue in turn. */
  inOrder?: boolean;
  only: Condition;
  /** Does a leased row's work and releases it. */
  work: (row: Row) => Promise<unknown>;
}

/** Works through a queue a bounded number of rows at a time, so a backlog takes no more memory. */
export class QueueWorker<Row extends Queued> {
  private readonly running = new Set<Promise<unknown>>();
  private newestFirst = false;
  private filling: Promise<number> | undefined;
  private onHalfFree: (() => void) | undefined;
  private stopped = false;

  constructor(
    private readonly queue: WorkQueue<Row>,
    private readonly options: QueueWorkerOptions<Row>,
  ) {}

  /** Starts rows until none is due by `dueBy()`, and gives their number. Overlapping calls share a run. */
  fill(dueBy: () => Date): Promise<number> {
    this.filling ??= this.startDueRows(dueBy).finally(() => (this.filling = undefined));
    return this.filling;
  }

  /** One pass: finishes the work of every row that was due by `dueBy`. */
  async pass(dueBy: Date): Promise<number> {
    const started = await this.fill(() => dueBy);
    await Promise.all(this.running);
    return started;
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.filling?.catch(() => undefined);
    await Promise.all(this.running);
  }

  private async startDueRows(dueBy: () => Date): Promise<number> {
    const { inOrder, only } = this.options;
    let started = 0;
    while (!this.stopped) {
      if (this.running.size > this.options.concurrency() / 2) {
        // Wait briefly for half of the slots to be free, so that rows are leased in batches.
        const halfFree = new Promise<void>((resolve) => (this.onHalfFree = resolve));
        await untilDeadline(halfFree, Date.now() + BATCH_WAIT_MS);
      }
      const limit = this.options.concurrency() - this.running.size;
      if (limit <= 0 || this.stopped) continue;
      // Taking turns from both ends: the oldest row never starves, and a fresh one does not wait
      // behind a backlog.
      const order = inOrder ? 'id' : this.newestFirst ? 'due_at DESC' : 'due_at';
      this.newestFirst = !this.newestFirst;
      const rows = await this.queue.lease({ limit, dueBy: dueBy(), order, only });
      if (rows.length === 0) break;
      for (const row of rows) this.start(row);
      started += rows.length;
    }
    return started;
  }

  private start(row: Row): void {
    const work = this.queue
      .hold(row, () => this.options.work(row))
      .finally(() => {
        this.running.delete(work);
        if (this.running.size <= this.options.concurrency() / 2) this.onHalfFree?.();
      });
    this.running.add(work);
  }
}
