import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useFilters, useHref } from '../shell/session.js';
import { dayText, monthText } from '../ui/values.js';

/** What a verdict can be about, by its filter: its name, and the address of its screen. */
const SUBJECTS: Record<string, (id: string) => [name: string, path: string, day?: string]> = {
  run_id: (id) => ['one report', `/reports/${encodeURIComponent(id)}`],
  payout_id: (id) => [`payout ${id}`, `/payouts/${encodeURIComponent(id)}`],
  month: (month) => [monthText(month), `/periods/${encodeURIComponent(month)}`],
  day: (day) => [dayText(day), '/reports', day],
};

export function useSubject(): Record<string, string | undefined> {
  const [filters] = useFilters();
  return Object.fromEntries(Object.keys(SUBJECTS).map((filter) => [filter, filters[filter]]));
}

export function SubjectFilters(): ReactNode {
  const [[filters, setFilters], href] = [useFilters(), useHref()];
  return Object.entries(SUBJECTS).map(([filter, describe]) => {
    const id = filters[filter];
    if (!id) return null;
    const [name, path, day] = describe(id);
    return (
      <span key={filter} className="chip">
        <span>
          Of <Link to={href(path, { day })}>{name}</Link>
        </span>
        <button
          className="plain"
          aria-label={`Not only of ${name}`}
          onClick={() => setFilters({ [filter]: undefined })}
        >
          <X />
        </button>
      </span>
    );
  });
}
