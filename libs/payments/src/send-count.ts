import type { Setback } from '#provider';

/**
 * Captures and refunds commit a count before each send. A refusal speaks only for its own send, so
 * it is proof only when no other send can still take effect.
 */
export interface SendCount {
  sends: number;
  /** Sends up to this number are known to have done nothing. */
  sendsRuledOut: number;
}

/** The count of a new capture or refund: its claim is the commit before its first send. */
export const FIRST_SEND: SendCount = { sends: 1, sendsRuledOut: 0 };

export function isSoleSend(count: SendCount, send: number): boolean {
  return count.sends === send && count.sendsRuledOut === send - 1;
}

export function afterSetback<Count extends SendCount>(
  count: Count,
  send: number,
  setback: Setback,
): Count {
  const isNextInLine = count.sendsRuledOut === send - 1;
  return setback.kind === 'not_run' && isNextInLine ? { ...count, sendsRuledOut: send } : count;
}
