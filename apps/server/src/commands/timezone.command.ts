import type { INestApplicationContext } from '@nestjs/common';
import { type Command, InvalidArgumentError } from 'commander';
import { IANAZone } from 'luxon';
import { Settings } from '#core';
import { BusinessCalendar, TimezoneChange } from '#books';
import { requireCurrentSchema, runtimeOf, withApplication } from '../application.js';
import { type JsonFlag, jsonOption } from './flags.js';
import { print } from './output.js';

const NOT_PINNED =
  'No zone is pinned yet. The service or the first report pins BUSINESS_TIMEZONE, or else UTC.';

export function define(command: Command): void {
  command
    .command('show', { isDefault: true })
    .description('Show the zone that the books are kept in')
    .addOption(jsonOption())
    .action(async (flags: JsonFlag) => {
      const timezone = await inPinnedZone((app) => app.get(BusinessCalendar).pinned());
      print(flags, { timezone: timezone ?? null }, timezone ?? NOT_PINNED);
    });
  command
    .command('set')
    .description('Change it for the open months of every account')
    .argument('<zone>', 'such as Europe/Paris', parseZone)
    .addOption(jsonOption())
    .action(async (zone: string, flags: JsonFlag) => {
      const result = await inPinnedZone(async (app) => {
        const calendar = app.get(BusinessCalendar);
        const previous = (await calendar.pinned()) ?? null;
        await app.get(TimezoneChange).to(zone);
        return { timezone: calendar.zone, previous };
      });
      const restart = `\nRestart every replica, with BUSINESS_TIMEZONE unset or set to ${zone}. The schedule then runs the open days again.`;
      const text = `The open months are kept in ${result.timezone}.`;
      print(flags, result, result.timezone === result.previous ? text : text + restart);
    });
}

/** Ignores BUSINESS_TIMEZONE, so that these commands work when it differs from the database's. */
function inPinnedZone<Result>(
  work: (app: INestApplicationContext) => Promise<Result>,
): Promise<Result> {
  const settings = new Settings({ ...process.env, BUSINESS_TIMEZONE: undefined });
  return withApplication(runtimeOf(settings), async (app) => {
    await requireCurrentSchema(app);
    return work(app);
  });
}

function parseZone(text: string): string {
  if (IANAZone.isValidZone(text)) return text;
  throw new InvalidArgumentError('A time zone is written like Europe/Paris or UTC.');
}
