import { Injectable } from '@nestjs/common';
import { after, Clock, SECOND_MS, Settings } from '#core';
import { Jobs } from '#db';
import { Notifier } from '#notifications';

const LOOK_EVERY_MS = 5 * SECOND_MS;

/**
 * Only workers have this job. A command sends after its own work: beside it, the job would call a
 * report late that the same pass is about to make.
 */
@Injectable()
export class NotifyJob {
  constructor(jobs: Jobs, notifier: Notifier, settings: Settings, clock: Clock) {
    if (!settings.notifyUrl) return;
    jobs.define({
      id: 'notify',
      run: async () => {
        await notifier.sendDue();
        return { dueAt: after(clock.now(), LOOK_EVERY_MS) };
      },
    });
  }
}
