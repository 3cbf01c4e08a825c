import { DateTime, Info } from 'luxon';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '#core';
import { byQuarterHour } from '../calendar/calendar.js';

export const DATE_ORDERS = ['day-first', 'month-first'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** A time as it is written. */
export interface WrittenTime {
  /** What the clock showed, counted as if that were UTC. */
  clockMs: number;
  /** Present if the cell names its own zone. */
  offsetMs: number | undefined;
  resolutionMs: number;
}

type DateParts = [year: number, month: number, day: number];

const CLOCK = String.raw`(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)?`;
const ZONE = String.raw`(z|utc|gmt)?(?:([+-])(\d\d?):?(\d\d)?)?`;
const DATE_AND_CLOCK = new RegExp(`^(.{6,30}?)(?:(?:t|,? (?:at )?)${CLOCK} ?${ZONE})?$`, 'i');
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/;
const YEAR_LAST = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|(?<=[/.])\d\d)$/;
const MONTH_NAMED = /^(?:(\d\d?)[ -]([a-z]{3,9})\.?|([a-z]{3,9})\.? (\d\d?)),?[ -](\d{4}|\d\d)$/i;
const MONTHS = Info.months('long', { locale: 'en' }).map((name) => name.toLowerCase());
// Spreadsheets count days from the last days of 1899.
const SERIAL_DAY_OF_1970 = 25_569;
// A year outside these is a misreading.
const [FIRST_MS, LAST_MS] = [Date.UTC(2010, 0), Date.UTC(2100, 0)];

/** Whether the day and the month could be either way round, going by the form alone. */
export function dependsOnOrder(cell: string): boolean {
  return /^\d\d?[-/]\d/.test(cell);
}

export function parseTime(cell: string, order: DateOrder): WrittenTime | undefined {
  const time = /^\d+(?:[.,]\d+)?$/.test(cell) ? fromNumber(cell) : fromText(cell, order);
  return time && time.clockMs >= FIRST_MS && time.clockMs < LAST_MS ? time : undefined;
}

/** Turns a zone's clock readings into instants. The hour that repeats in autumn is taken as its first. */
export function instantsIn(zone: string): (clockMs: number) => number {
  const offsetAt = byQuarterHour((clockMs) => {
    const clock = DateTime.fromMillis(clockMs, { zone: 'utc' });
    return clockMs - clock.setZone(zone, { keepLocalTime: true }).toMillis();
  });
  return (clockMs) => clockMs - offsetAt(clockMs);
}

function fromNumber(cell: string): WrittenTime {
  const count = Number(cell.replace(',', '.'));
  if (count >= FIRST_MS / SECOND_MS) {
    const seconds = Math.floor(count >= FIRST_MS ? count / SECOND_MS : count);
    return { clockMs: seconds * SECOND_MS, offsetMs: 0, resolutionMs: SECOND_MS };
  }
  const seconds = Math.round(((count - SERIAL_DAY_OF_1970) * DAY_MS) / SECOND_MS);
  const resolutionMs = /[.,]/.test(cell) ? SECOND_MS : DAY_MS;
  return { clockMs: seconds * SECOND_MS, offsetMs: undefined, resolutionMs };
}

function fromText(cell: string, order: DateOrder): WrittenTime | undefined {
  const parts = DATE_AND_CLOCK.exec(
    /\s\s|[^ -~]/.test(cell) ? cell.normalize('NFKC').replace(/\s+/g, ' ') : cell,
  );
  if (!parts) return undefined;
  const [, date = '', hours, minutes = '0', seconds, half, utc, sign, zoneHours, zoneMinutes] =
    parts;
  const dayMs = startOfDate(date, order);
  const hour = half ? hourOfHalf(Number(hours), half) : Number(hours ?? 0);
  if (dayMs === undefined || hour > 23 || Number(minutes) > 59 || Number(seconds) > 59)
    return undefined;
  const zoneMs = Number(zoneHours ?? 0) * HOUR_MS + Number(zoneMinutes ?? 0) * MINUTE_MS;
  if (zoneMs > 14 * HOUR_MS) return undefined;
  return {
    clockMs:
      dayMs + hour * HOUR_MS + Number(minutes) * MINUTE_MS + Number(seconds ?? 0) * SECOND_MS,
    offsetMs: (utc ?? sign) === undefined ? undefined : sign === '-' ? -zoneMs : zoneMs,
    resolutionMs: hours === undefined ? DAY_MS : seconds === undefined ? MINUTE_MS : SECOND_MS,
  };
}

function hourOfHalf(hour: number, half: string): number {
  if (hour > 12) return Infinity;
  return (hour % 12) + (half.toLowerCase() === 'pm' ? 12 : 0);
}

function startOfDate(date: string, order: DateOrder): number | undefined {
  const parts = partsOf(date, order);
  if (!parts) return undefined;
  const [year, month, day] = parts;
  const start = new Date(Date.UTC(year < 100 ? 2000 + year : year, month - 1, day));
  return start.getUTCMonth() === month - 1 && start.getUTCDate() === day
    ? start.getTime()
    : undefined;
}

function partsOf(date: string, order: DateOrder): DateParts | undefined {
  const yearFirst = YEAR_FIRST.exec(date);
  if (yearFirst) return [Number(yearFirst[1]), Number(yearFirst[2]), Number(yearFirst[3])];
  const [, first, separator, second, year] = YEAR_LAST.exec(date) ?? [];
  if (year) {
    // Nobody writes the month first with points.
    const [day, month] =
      separator === '.' || order === 'day-first' ? [first, second] : [second, first];
    return [Number(year), Number(month), Number(day)];
  }
  const named = MONTH_NAMED.exec(date);
  const name = (named?.[2] ?? named?.[3])?.toLowerCase();
  if (!named || !name) return undefined;
  const month = MONTHS.findIndex((full) => full.startsWith(name)) + 1;
  return [Number(named[5]), month, Number(named[1] ?? named[4])];
}
