import { Injectable, Module } from '@nestjs/common';
import { Interval, ScheduleModule } from '@nestjs/schedule';
import { Log, SECOND_MS } from '#core';
import { Jobs } from '#db';
import { Dispatcher } from '#events';
import { Reconciler } from '#reconciler';

/** The timers only ask the database what is due, so any number of replicas can run them. */
@Injectable()
export class Timers {
  private readonly failing = new Set<string>();
  private stopped = false;

  constructor(
    private readonly reconciler: Reconciler,
    private readonly jobs: Jobs,
    private readonly dispatcher: Dispatcher,
    private readonly log: Log,
  ) {}

  @Interval(200)
  reconcile(): Promise<void> {
    return this.tick('reconciler', () => this.reconciler.startDue());
  }

  @Interval(200)
  sendWebhooks(): Promise<void> {
    return this.tick('webhooks', () => this.dispatcher.startDue());
  }

  @Interval(SECOND_MS)
  runJobs(): Promise<void> {
    return this.tick('jobs', () => this.jobs.startDue());
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all([this.reconciler.stop(), this.jobs.stop(), this.dispatcher.stop()]);
  }

  private async tick(timer: string, start: () => Promise<unknown>): Promise<void> {
    if (this.stopped) return;
    try {
      await start();
      this.failing.delete(timer);
    } catch (error) {
      // One line for each outage, not one for each tick.
      if (!this.failing.has(timer)) this.log.error({ err: error, timer }, 'a timer is failing');
      this.failing.add(timer);
    }
  }
}

@Module({ imports: [ScheduleModule.forRoot()], providers: [Timers] })
export class TimersModule {}
