import { MINUTE_MS } from '#core';

/** A search for what is missing takes no locks, and may pass millions of rows before it finds one. */
export const SCAN_DEADLINE_MS = 10 * MINUTE_MS;
