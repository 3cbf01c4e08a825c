import { Injectable } from '@nestjs/common';
import { after, Clock, SECOND_MS, Settings } from '#core';
import { Jobs } from '#db';
import { Notifier } from '#notifications';

const POLL_INTERVAL_MS = 5 * SECOND_MS;

/**
 * Only workers have this job. Commands call `notify` after their work instead: run in parallel, the
 * job could report a daily run as late just before the same command made it.
 */
@Injectable()
export class NotifyJob {
  constructor(jobs: Jobs, notifier: Notifier, settings: Settings, clock: Clock) {
    if (!settings.notifyUrl) return;
    jobs.define({
      id: 'notify',
      run: async () => {
        await notifier.sendDue();
        return { dueAt: after(clock.now(), POLL_INTERVAL_MS) };
      },
    });
  }
}
