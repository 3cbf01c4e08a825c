import type { Command } from 'commander';
import { Settings } from '#core';
import { migrateDatabase, runtimeOf, withApplication } from '../application.js';
import { adoptedText } from './adopted.text.js';
import type { JsonFlag } from './flags.js';
import { print } from './output.js';

export function define(command: Command): void {
  command
    .option(
      '--adopt',
      'take into the audit log and the indexes what an earlier version has written since the upgrade',
    )
    .action(async (flags: JsonFlag & { adopt?: boolean }) => {
      const runtime = runtimeOf(new Settings(process.env));
      const { applied, adopted } = await withApplication(runtime, (app) =>
        migrateDatabase(app, flags),
      );
      const lines = [applied.length > 0 ? `Applied ${applied.join(', ')}` : 'Already up to date'];
      const isShown = adopted && (flags.adopt || adopted.trail_lines + adopted.months > 0);
      if (isShown) lines.push(`Took into the audit log: ${adoptedText(adopted)}`);
      print(flags, { applied, ...(isShown && { adopted }) }, lines.join('\n'));
    });
}
