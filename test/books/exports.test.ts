import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { DateTime } from 'luxon';
import { expect, test } from 'vitest';
import { HOUR_MS, toCsv } from '#core';
import { isoTimesIn } from '../../libs/books/src/calendar/calendar.js';
import { readAhead } from '../../libs/books/src/sql/overlap.js';
import { startBooks } from './books.js';
import { recordsOf } from './journals.js';

test('text is kept from running as a formula as csv-stringify does it, and amounts are not', () => {
  const text = fc.string({
    unit: fc.constantFrom(...`=+-@＝＋－＠\t\r\n,;"' a1é😀`),
    maxLength: 4,
  });
  const options = {
    record_delimiter: 'windows',
    quoted_match: /[\r\n;\t]|^ | $/,
    escape_formulas: true,
  } as const;

  fc.assert(
    fc.property(fc.array(fc.option(text), { minLength: 1 }), (cells) => {
      expect(toCsv([cells])).toBe(stringify([cells], options));
    }),
    { numRuns: 500 },
  );
  expect(toCsv([['-1.50', { decimal: '-1.50' }]])).toBe("'-1.50,-1.50\r\n");
});

test.each([
  ['UTC', '2026-03-29T01:00Z'],
  ['Europe/London', '2026-03-29T01:00Z'],
  ['America/St_Johns', '2026-11-01T04:30Z'],
  ['Asia/Kathmandu', '2026-12-31T18:15Z'],
  ['Australia/Lord_Howe', '2026-04-04T15:00Z'],
])('times in %s are written as Luxon writes them, either side of %s', (zone, change) => {
  const isoTime = isoTimesIn(zone);
  const aheadMs = fc.integer({ min: -2 * HOUR_MS, max: 2 * HOUR_MS });

  fc.assert(
    fc.property(aheadMs, fc.constantFrom(1, 1000), (ms, stepMs) => {
      const timeMs = Date.parse(change) + ms - (ms % stepMs);
      const time = DateTime.fromMillis(timeMs, { zone });
      expect(isoTime(timeMs)).toBe(time.toISO({ suppressMilliseconds: true }));
    }),
  );
});

test('reading ahead keeps the order, and throws a failure in its turn with no read left running', async () => {
  const events: string[] = [];
  async function* items() {
    yield* [1, 2, 3, 4, 5];
  }
  let failThird: (error: Error) => void;
  const read = async (item: number) => {
    events.push(`begin ${item}`);
    if (item === 3) await new Promise((_, reject) => (failThird = reject));
    if (item !== 4) return item;
    failThird(new Error('Lost'));
    for (let turn = 0; turn < 3; turn++) await new Promise(setImmediate);
    return events.push('end 4');
  };

  await expect(async () => {
    for await (const item of readAhead(items(), read)) events.push(`use ${item}`);
  }).rejects.toThrow('Lost');

  expect(events).toEqual(['begin 1', 'use 1', 'begin 2', 'begin 3', 'use 2', 'begin 4', 'end 4']);
});

test('a journal names the tenant of each sale, whether the account has one or several', async () => {
  const books = await startBooks();
  const [{ name }] = await books.system.sql('SELECT name FROM tenants');
  const kiosk = await books.system.apiFor({ role: 'merchant', tenant: 'kiosk' });
  const sales = async () => {
    await books.run();
    const records = recordsOf(await books.get('exports?type=journal&month=2026-03&by=month'));
    const lines = records.filter(({ book }) => book === 'sales');
    return Object.fromEntries(lines.map(({ detail, credit }) => [detail, credit]));
  };

  await books.pay({ amount: 1000 });
  expect(await sales()).toEqual({ [name]: '10.00' });
  await kiosk.pay({ amount: 3000 });
  expect(await sales()).toEqual({ [name]: '10.00', kiosk: '30.00' });
});
