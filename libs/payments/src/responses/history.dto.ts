import type { HistoryEntry } from '../lifecycle/history.entity.js';

/** A line of a payment's history as the API shows it. */
export interface HistoryDto extends Pick<
  HistoryEntry,
  'actor' | 'step' | 'result' | 'detail' | 'status'
> {
  id: string;
  operation_id: string | null;
  provider_request_id: string | null;
  created_at: string;
}

export function toHistoryDto(entry: HistoryEntry): HistoryDto {
  const { actor, step, result, detail, status } = entry;
  return {
    id: String(entry.version),
    operation_id: entry.operationId,
    actor,
    step,
    result,
    detail,
    provider_request_id: entry.providerRequestId,
    status,
    created_at: entry.createdAt.toISOString(),
  };
}
