import type { INestApplicationContext } from '@nestjs/common';
import { Log } from '#core';
import { Notifier } from '#notifications';

/** For those who run cron and no worker. A failure leaves the command's own result as it is. */
export async function notify(app: INestApplicationContext, accounts?: string[]): Promise<void> {
  try {
    await app.get(Notifier).sendDue(accounts);
  } catch (error) {
    app.get(Log).error({ err: error }, 'finance was not notified');
  }
}
