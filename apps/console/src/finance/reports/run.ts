import type { Schemas } from '#client';
import { dayText } from '../ui/values.js';

export type Run = Schemas['Run'];

export const PROGRESS_REFRESH_MS = 500;

export const SOURCES: Record<Run['source'], string> = {
  api: 'Stripe',
  file: 'File',
  payout: 'Payout',
};

function daysText({ window }: Run): string | undefined {
  if (!window) return undefined;
  return window.from === window.to
    ? dayText(window.to)
    : `${dayText(window.from)} – ${dayText(window.to)}`;
}

export function nameOf(run: Run): string {
  return run.file?.name ?? run.payout_id ?? daysText(run) ?? 'Uploaded file';
}

export function differencesOf({ differences }: Run): number {
  return Object.values(differences).reduce((total, found) => total + found, 0);
}
