import type { Command } from 'commander';
import { Providers } from '#provider';
import { Reconciler } from '#reconciler';
import { type JsonFlag, jsonOption, print, withDatabase } from './command-support.js';

export function define(command: Command): void {
  command.addOption(jsonOption()).action(async (flags: JsonFlag) => {
    const pass = await withDatabase(
      async (app) => {
        await app.get(Providers).refuseSwappedKeys();
        return app.get(Reconciler).pass();
      },
      { needsStripe: true },
    );
    const text = `Worked on ${pass.operations} operations, ${pass.stripe_events} Stripe events and ${pass.jobs} scheduled jobs`;
    print(flags, pass, text);
  });
}
