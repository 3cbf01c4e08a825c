import { type Command, Option } from 'commander';
import { destination } from 'pino';
import { Settings } from '#core';
import { runtimeOf } from '../application.js';
import { type Role, ROLES, startService } from '../service.js';
import { stopSignal } from './command-support.js';

// If nothing reads the log, lines are dropped rather than payments delayed or memory filled.
const MAX_UNWRITTEN_LOG_BYTES = 16 * 1024 * 1024;

export function define(command: Command): void {
  command
    .addOption(new Option('--role <role>', 'what this process does').choices(ROLES).default('all'))
    .action(async ({ role }: { role: Role }) => {
      const settings = new Settings(process.env, { needsStripe: true });
      const output = destination({ sync: false, maxLength: MAX_UNWRITTEN_LOG_BYTES });
      const runtime = runtimeOf(settings, output);
      const stopped = stopSignal();
      const service = await startService(runtime, role);
      runtime.log.info({ url: service.url, role }, 'listening');
      await stopped;
      runtime.log.info({}, 'draining');
      await service.stop();
      process.exit();
    });
}
