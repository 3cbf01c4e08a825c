import type { SendFailure } from '#providers';

/**
 * Captures and refunds commit a count before each send. A refusal is a reply to its own send only, so
 * it proves failure only when no other send can still take effect.
 */
export interface SendCount {
  sends: number;
  /** The numbers of the sends that may yet take effect. */
  openSends: number[];
}

/** When the first and the latest send were counted. Absent from a capture that 0.1.0 stored. */
export interface SendTimes {
  firstSendAtMs?: number;
  lastSendAtMs?: number;
}

// Stands for every send whose reply was unclear, so that an outage does not lengthen the list.
const UNCLEAR = 0;

export const NO_SENDS: SendCount = { sends: 0, openSends: [] };

export function withSend<Count extends SendCount>(count: Count): Count {
  const sends = count.sends + 1;
  return { ...count, sends, openSends: [...count.openSends, sends] };
}

export function withCaptureSend<const Count extends SendCount & SendTimes>(
  count: Count,
  now: Date,
): Count {
  const firstSendAtMs = count.sends === 0 ? now.getTime() : count.firstSendAtMs;
  // Another replica's clock may be ahead, and its send may leave as late as its own count allows.
  const lastSendAtMs = Math.max(now.getTime(), count.lastSendAtMs ?? 0);
  return { ...withSend(count), firstSendAtMs, lastSendAtMs };
}

export function afterFailedSend<Count extends SendCount>(
  count: Count,
  send: number,
  { kind }: SendFailure,
): Count {
  const open = new Set(count.openSends);
  open.delete(send);
  if (kind === 'unknown') open.add(UNCLEAR);
  return { ...count, openSends: [...open] };
}

/** `count` is from `afterFailedSend`. */
export function provesFailure(
  failure: SendFailure,
  { openSends }: SendCount,
): failure is SendFailure & { kind: 'refused' } {
  return failure.kind === 'refused' && (failure.coversEarlierSends || openSends.length === 0);
}

/** Whether a send has come back without an outcome, as opposed to the first still being on its way. */
export function hasFailedSend({ sends, openSends }: SendCount): boolean {
  return sends > 1 || !openSends.includes(sends);
}

/** Whether the only send that could take effect is the latest, whose reply has not come yet. */
export function awaitsOnlySend({ sends, openSends }: SendCount): boolean {
  return openSends.length === 1 && openSends[0] === sends;
}
