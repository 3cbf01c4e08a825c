import type { INestApplicationContext } from '@nestjs/common';
import { Log } from '#core';
import { Notifier } from '#notifications';

/** Sends due notifications, for deployments with cron and no worker. A failure is only logged. */
export async function notify(app: INestApplicationContext, accounts?: string[]): Promise<void> {
  try {
    await app.get(Notifier).sendDue(accounts);
  } catch (error) {
    app.get(Log).error({ err: error }, 'finance was not notified');
  }
}
