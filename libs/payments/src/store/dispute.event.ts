import { isDeepStrictEqual } from 'node:util';
import type { Dispute } from '../lifecycle/dispute.entity.js';
import { isDisputeClosed } from '../lifecycle/dispute.status.js';
import { type DisputeDto, toDisputeDto } from '../responses/dispute.dto.js';

/** The event for a change to a dispute, if the merchant can see the change. */
export function disputeEvent(
  before: Dispute | undefined,
  next: Dispute,
): { type: string; data: DisputeDto } | undefined {
  const data = toDisputeDto(next);
  // A dispute stored without its movements lacks its deadline too, and filling that in is no change worth an event.
  const shown = before?.netWithdrawn === null ? { ...before, dueBy: next.dueBy } : before;
  if (shown && isDeepStrictEqual(toDisputeDto(shown), data)) return undefined;
  const hasClosed = next.status !== before?.status && isDisputeClosed(next.status);
  return { type: `dispute.${hasClosed ? 'closed' : before ? 'updated' : 'created'}`, data };
}
