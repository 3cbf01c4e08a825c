import { HOUR_MS, SECOND_MS } from '#core';

/** Stripe would not cancel the intent. */
export interface CancelRefusal {
  count: number;
  /** Epoch milliseconds. No cancel is sent before this, unless the intent's status changes. */
  untilMs: number;
  /** Null until the intent has been read after the refusal. */
  intentStatus: string | null;
}

// Nothing after the first refusal, then 3 seconds, 15 seconds, a minute, and so on.
const CANCEL_REST = { unitMs: SECOND_MS, factor: 4, capMs: 6 * HOUR_MS };

export function refusedAgain(last: CancelRefusal | null, now: Date): CancelRefusal {
  const { unitMs, factor, capMs } = CANCEL_REST;
  const { count = 0, intentStatus = null } = last ?? {};
  const untilMs = now.getTime() + Math.min((factor ** count - 1) * unitMs, capMs);
  return { count: count + 1, untilMs, intentStatus };
}

/** A refusal holds only while the intent stays in the status that it was refused in. */
export function refusalAfterRead(
  refusal: CancelRefusal | null,
  intentStatus: string,
): CancelRefusal | null {
  if (!refusal || (refusal.intentStatus ?? intentStatus) !== intentStatus) return null;
  return { ...refusal, intentStatus };
}

/** The time before which no cancel is sent, if that is still to come. */
export function restsUntil(refusal: CancelRefusal | null, now: Date): Date | undefined {
  return refusal && now.getTime() < refusal.untilMs ? new Date(refusal.untilMs) : undefined;
}
