import type { Schemas } from '#client';

export type Period = Schemas['Period'];

export const FIGURES = {
  Opening: 'opening',
  Activity: 'net_activity',
  Payouts: 'payouts',
  Closing: 'closing',
} as const;
