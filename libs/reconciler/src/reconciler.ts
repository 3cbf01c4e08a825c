import { Injectable } from '@nestjs/common';
import { Clock, Settings } from '#core';
import { Jobs, QueueWorker } from '#db';
import { type Operation, Operations } from '#idempotency';
import { Settlement } from '#payments';
import { Inbox } from './inbox.js';
import type { ProviderEvent } from './provider-event.entity.js';

const MIN_ROWS_IN_HAND = 16;
const MAX_ROWS_IN_HAND = 256;

export interface PassResult {
  operations: number;
  stripe_events: number;
  jobs: number;
}

/** Drives unfinished operations and Stripe's events to their outcome. Any number may run at once. */
@Injectable()
export class Reconciler {
  private readonly operationWorker: QueueWorker<Operation>;
  private readonly eventWorker: QueueWorker<ProviderEvent>;

  constructor(
    operations: Operations,
    inbox: Inbox,
    settlement: Settlement,
    settings: Settings,
    private readonly jobs: Jobs,
    private readonly clock: Clock,
  ) {
    // About a second of calls: more would only queue behind the pace while holding their leases.
    const concurrency = Math.min(
      Math.max(settings.stripeBackgroundRps, MIN_ROWS_IN_HAND),
      MAX_ROWS_IN_HAND,
    );
    this.operationWorker = new QueueWorker(operations.queue, {
      concurrency,
      work: (operation) => settlement.resume(operation),
    });
    this.eventWorker = new QueueWorker(inbox.queue, {
      concurrency,
      work: (event) => inbox.process(event),
    });
  }

  /** Starts what is due without waiting for it to finish. For a timer. */
  async startDue(): Promise<void> {
    const now = (): Date => this.clock.now();
    await Promise.all([this.operationWorker.fill(now), this.eventWorker.fill(now)]);
  }

  /** One pass over what is due now. For an outside cron. */
  async pass(): Promise<PassResult> {
    const operations = await this.operationWorker.pass(this.clock.now());
    // Jobs before events, so that what the sweep finds is applied in the same pass.
    const jobs = await this.jobs.runDue();
    return { operations, stripe_events: await this.eventWorker.pass(this.clock.now()), jobs };
  }

  async stop(): Promise<void> {
    await Promise.all([this.operationWorker.stop(), this.eventWorker.stop()]);
  }
}
