import type { Command } from 'commander';
import { PeriodVerifier, type Verification } from '#books';
import { accountOption, type JsonFlag } from './flags.js';
import { print, table } from './output.js';
import { withDatabase } from './with-database.js';

interface Flags extends JsonFlag {
  account?: string;
}

export function define(command: Command): void {
  command.addOption(accountOption('only this provider account')).action(async (flags: Flags) => {
    const accounts = await withDatabase((app) => verify(app.get(PeriodVerifier), flags.account));
    const intact = accounts.every(({ faults }) => faults.length === 0);
    const text = accounts.map(textOf).join('\n\n') || 'No month has been closed.';
    print(flags, { intact, accounts }, text);
    if (!intact) process.exitCode = 1;
  });
}

async function verify(verifier: PeriodVerifier, only?: string): Promise<Verification[]> {
  const accounts = await verifier.accounts();
  if (only && !accounts.includes(only)) throw new Error(`The account ${only} has no closed month`);
  const results: Verification[] = [];
  for (const account of only ? [only] : accounts) results.push(await verifier.verify(account));
  return results;
}

function textOf({ account, months, chain_sha256, faults }: Verification): string {
  if (faults.length > 0) {
    const lines = faults.map(({ month, detail }) => `  ${month ?? 'Some month'}: ${detail}`);
    return [`Account ${account}: CHANGED since it was closed`, ...lines].join('\n');
  }
  const hashes = months.map((month) => ({ month: month.id, chain_sha256: month.chain_sha256 }));
  return [
    `Account ${account}: every closed month is as it was closed`,
    table(hashes, ''),
    `Keep the latest chain hash outside this database: ${chain_sha256}`,
  ].join('\n\n');
}
