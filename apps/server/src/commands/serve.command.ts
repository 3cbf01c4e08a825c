import { type Command, Option } from 'commander';
import { destination } from 'pino';
import { Settings } from '#core';
import { runtimeOf } from '../application.js';
import { type Role, ROLES, startService } from '../service.js';
import { stopSignal } from './stop-signal.js';

const LOG_OUTPUT = {
  sync: false,
  // Buffers log lines, which matters at thousands of requests a second.
  minLength: 4096,
  periodicFlush: 100,
  // If nothing reads the log, lines are dropped rather than payments delayed or memory filled.
  maxLength: 16 * 1024 * 1024,
};

export function define(command: Command): void {
  command
    .addOption(new Option('--role <role>', 'what this process does').choices(ROLES).default('all'))
    .action(async ({ role }: { role: Role }) => {
      const settings = new Settings(process.env, { needsProvider: true });
      const runtime = runtimeOf(settings, destination(LOG_OUTPUT));
      const stopped = stopSignal();
      const service = await startService(runtime, role);
      runtime.log.info({ url: service.url, role }, 'listening');
      await stopped;
      runtime.log.info({}, 'draining');
      await service.stop();
      process.exit();
    });
}
