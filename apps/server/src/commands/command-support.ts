import type { INestApplicationContext } from '@nestjs/common';
import { InvalidArgumentError, Option } from 'commander';
import { DateTime } from 'luxon';
import { Settings } from '#core';
import { requireCurrentSchema, runtimeOf, withApplication } from '../application.js';

export interface JsonFlag {
  json?: boolean;
}

export function jsonOption(): Option {
  return new Option('--json', 'print the result as JSON, and nothing else');
}

export function accountOption(description = 'the Stripe account'): Option {
  return new Option('--account <name>', description).argParser((name) => {
    if (/^[a-z0-9_]{1,40}$/.test(name)) return name;
    throw new InvalidArgumentError(
      'A name has up to 40 lower-case letters, digits or underscores.',
    );
  });
}

export function parseTime(text: string): Date {
  const time = DateTime.fromISO(text, { zone: 'utc' });
  if (time.isValid && /^\d{4}-/.test(text)) return time.toJSDate();
  throw new InvalidArgumentError('Give a day in UTC or a time, such as 2027-01-31T09:00:00+01:00.');
}

/** Runs a command's work on the configured, migrated database. */
export function withDatabase<Result>(
  work: (app: INestApplicationContext) => Promise<Result>,
  options: { needsStripe?: boolean } = {},
): Promise<Result> {
  return withApplication(runtimeOf(new Settings(process.env, options)), async (app) => {
    await requireCurrentSchema(app);
    return work(app);
  });
}

export function print({ json }: JsonFlag, result: unknown, text: string): void {
  console.log(json ? JSON.stringify(result, null, 2) : text);
}

type Cell = string | number | boolean | Date | null;

/** Rows under their keys, in aligned columns. */
export function table(rows: Record<string, Cell>[], whenEmpty: string): string {
  if (!rows[0]) return whenEmpty;
  const show = (cell: Cell): string =>
    cell instanceof Date ? cell.toISOString() : String(cell ?? '-').replace(/\p{Cc}/gu, ' ');
  const header = Object.keys(rows[0]).map((key) => key.toUpperCase());
  const lines = [header, ...rows.map((row) => Object.values(row).map(show))];
  const widths = header.map((_, at) => Math.max(...lines.map((line) => line[at]?.length ?? 0)));
  const pad = (line: string[]): string =>
    line.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ');
  return lines.map((line) => pad(line).trimEnd()).join('\n');
}

/** Resolves on the first SIGINT or SIGTERM. Later ones are ignored, so that the drain can finish. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve());
  });
}
