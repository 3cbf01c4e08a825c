import { after, HOUR_MS } from '#core';
import type { Calendar } from '../calendar/calendar.js';
import { BOOKING_LAG_MS } from './coverage.js';

/** A day is run this long after it ends: Stripe's lag, and as long again. */
const SETTLING_MS = 2 * BOOKING_LAG_MS;
/** How long a daily run may take to start and finish before it is late. */
const PATIENCE_MS = HOUR_MS;

export function runDueAt(calendar: Calendar, day: string): Date {
  return after(calendar.endOf(day), SETTLING_MS);
}

/** Every day before this one should have been run by now. */
export function firstDayNotLate(calendar: Calendar, now: Date): string {
  return calendar.dayOf(after(now, -SETTLING_MS - PATIENCE_MS));
}
