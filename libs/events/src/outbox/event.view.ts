import type { MerchantEvent } from './event.entity.js';

/** An event as the feed and a webhook both show it. */
export interface EventView {
  id: string;
  type: string;
  created_at: string;
  data: object;
}

export function eventView({ id, type, createdAt, data }: MerchantEvent): EventView {
  return { id, type, created_at: createdAt.toISOString(), data: JSON.parse(data) as object };
}
