import { InvalidArgumentError, Option } from 'commander';
import { DateTime } from 'luxon';

export interface JsonFlag {
  json?: boolean;
}

export function jsonOption(): Option {
  return new Option('--json', 'print the result as JSON, and nothing else');
}

export function accountOption(description = 'the provider account'): Option {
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

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}
