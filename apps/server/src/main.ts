#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { Command, CommanderError } from 'commander';

// Keeps memory low. By default V8 lets garbage grow to four times the live heap, and allocates
// short-lived objects in the old generation once some of them have outlived a slow call.
setFlagsFromString('--heap-growing-percent=50');
setFlagsFromString('--no-allocation-site-pretenuring');

type Load = () => Promise<{ define(command: Command): void }>;

const COMMANDS: Record<string, [summary: string, load: Load]> = {
  dev: [
    'Run everything locally: database, simulator, demo keys and service',
    () => import('./commands/dev.command.js'),
  ],
  migrate: ['Bring DATABASE_URL up to date', () => import('./commands/migrate.command.js')],
  serve: ['Run the service', () => import('./commands/serve.command.js')],
  key: ['Create, list and revoke API keys', () => import('./commands/key.command.js')],
  endpoint: [
    'Add, list, remove and replay webhook endpoints',
    () => import('./commands/endpoint.command.js'),
  ],
  reconcile: ['Make one pass over what is due', () => import('./commands/reconcile.command.js')],
  report: [
    "Match the provider's books against ours, by days, from a file or for a payout",
    () => import('./commands/report.command.js'),
  ],
  verify: [
    'Check that no closed month has been changed',
    () => import('./commands/verify.command.js'),
  ],
  timezone: [
    'Show or change the business time zone',
    () => import('./commands/timezone.command.js'),
  ],
  operations: [
    'List, show and retry operations that are stuck',
    () => import('./commands/operations.command.js'),
  ],
  recover: [
    'After a restore, recover from the provider what the backup lacks',
    () => import('./commands/recover.command.js'),
  ],
  drill: [
    'Inject faults into a system of its own, and audit the money',
    () => import('./commands/drill.command.js'),
  ],
  simulator: [
    "Run a stand-in for Stripe's API that takes any sk_test_ key",
    () => import('./commands/simulator.command.js'),
  ],
};

// Exit code 1 is for a command that ran and found a problem, such as a report with differences.
const REFUSED = 2;

const program = new Command('payonce').description('Payments that move money once').exitOverride();
const [chosen] = process.argv.slice(2).filter((word) => word !== 'help');

try {
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    // Only the chosen command's code is loaded, which keeps start-up short.
    if (name === chosen) (await load()).define(command);
  }
  await program.parseAsync();
} catch (error) {
  const isExplained = error instanceof CommanderError;
  if (!isExplained) console.error(`payonce: ${(error as Error).message}`);
  process.exitCode = isExplained && error.exitCode === 0 ? 0 : REFUSED;
}
