import type { ProviderError } from '#providers';

/**
 * Captures and refunds commit a count before each send. A refusal speaks only for its own send, so
 * it is proof only when no other send can still take effect.
 */
export interface SendCount {
  sends: number;
  /** The numbers of the sends that may yet take effect. */
  openSends: number[];
}

// Stands for every send whose answer was unclear, so that an outage does not lengthen the list.
const UNCLEAR = 0;

export const NO_SENDS: SendCount = { sends: 0, openSends: [] };

export function withSend<Count extends SendCount>(count: Count): Count {
  const sends = count.sends + 1;
  return { ...count, sends, openSends: [...count.openSends, sends] };
}

export function afterSetback<Count extends SendCount>(
  count: Count,
  send: number,
  error: ProviderError,
): Count {
  const open = new Set(count.openSends);
  open.delete(send);
  if (error.kind === 'unknown') open.add(UNCLEAR);
  return { ...count, openSends: [...open] };
}

/** Whether a send has come back without an outcome, as opposed to the first still being on its way. */
export function hasMetSetback({ sends, openSends }: SendCount): boolean {
  return sends > 1 || !openSends.includes(sends);
}

/** Whether the only send that could take effect is the latest, whose answer has not come yet. */
export function awaitsOnlySend({ sends, openSends }: SendCount): boolean {
  return openSends.length === 1 && openSends[0] === sends;
}
