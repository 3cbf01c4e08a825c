import { HOUR_MS, SECOND_MS } from '#core';

/** The provider would not cancel the payment. */
export interface CancelRefusal {
  count: number;
  /** Epoch milliseconds. No cancel is sent before this, unless the provider's status changes. */
  untilMs: number;
  /** The provider's status, once it has been read after the refusal. */
  intentStatus: string | null;
}

// No wait after the first refusal, then 3 seconds, 15 seconds, a minute, and so on.
const CANCEL_BACKOFF = { unitMs: SECOND_MS, factor: 4, capMs: 6 * HOUR_MS };

export function refusedAgain(last: CancelRefusal | null, now: Date): CancelRefusal {
  const { unitMs, factor, capMs } = CANCEL_BACKOFF;
  const { count = 0, intentStatus = null } = last ?? {};
  const untilMs = now.getTime() + Math.min((factor ** count - 1) * unitMs, capMs);
  return { count: count + 1, untilMs, intentStatus };
}

/** A refusal holds only while the provider's status stays the same. */
export function refusalAfterRead(
  refusal: CancelRefusal | null,
  intentStatus: string,
): CancelRefusal | null {
  if (!refusal || (refusal.intentStatus ?? intentStatus) !== intentStatus) return null;
  return { ...refusal, intentStatus };
}

/** The time before which no cancel is sent, if that is still to come. */
export function refusedUntil(refusal: CancelRefusal | null, now: Date): Date | undefined {
  return refusal && now.getTime() < refusal.untilMs ? new Date(refusal.untilMs) : undefined;
}
