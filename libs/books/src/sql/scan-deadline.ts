import { MINUTE_MS } from '#core';

/** For scans that take no locks, and may pass millions of rows. */
export const SCAN_DEADLINE_MS = 10 * MINUTE_MS;
