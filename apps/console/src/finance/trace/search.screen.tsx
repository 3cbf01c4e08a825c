import type { ReactNode } from 'react';
import { Navigate } from 'react-router';
import type { Schemas } from '#client';
import type { Page } from '../api/client.js';
import { useApi } from '../api/queries.js';
import { useFilters, useHref } from '../shell/session.js';
import { Heading } from '../ui/page.js';
import { Empty, Loaded, Notice } from '../ui/states.js';
import { type Column, Table } from '../ui/table.js';
import { Money, Status, Time, words } from '../ui/values.js';

type Hit = Schemas['SearchHit'];

const SECTIONS = {
  payment: 'payments',
  payout: 'payouts',
  run: 'reports',
  exception: 'exceptions',
};

const COLUMNS: Column<Hit>[] = [
  { name: 'Found', opens: true, cell: ({ type }) => (type === 'row' ? 'Stripe row' : words(type)) },
  { name: 'Status', cell: ({ status }) => <Status of={status} /> },
  { name: 'Name', className: 'fills', cell: ({ label, id }) => label ?? id },
  { name: 'Account', cell: ({ account }) => account },
  { name: 'Date', cell: ({ created_at }) => <Time at={created_at} /> },
  {
    name: 'Amount',
    className: 'number',
    cell: ({ amount, currency }) =>
      amount !== null && currency && <Money {...{ amount, currency }} />,
  },
];

export function SearchScreen(): ReactNode {
  const [{ q }] = useFilters();
  return (
    <>
      <Heading title="Search" note={q && <code>{q}</code>} />
      {q ? <Results text={q} /> : <Empty title="Nothing to look for">Type in the box above.</Empty>}
    </>
  );
}

function Results({ text }: { text: string }): ReactNode {
  const href = useHref();
  const hits = useApi<Page<Hit>>('search', { q: text });
  const hrefOf = ({ type, id, account }: Hit): string | undefined =>
    type === 'row' ? undefined : href(`/${SECTIONS[type]}/${encodeURIComponent(id)}`, { account });
  return (
    <Loaded query={hits}>
      {({ data, has_more }) => {
        const only = data.length === 1 && data[0] && hrefOf(data[0]);
        // An answer from the cache may be missing a second payment that has been made since.
        if (only && !hits.isFetching) return <Navigate to={only} replace />;
        return (
          <>
            {has_more && (
              <Notice tone="neutral" title={`Only ${data.length} of the matches are shown`} />
            )}
            <div className="card">
              {data.length > 0 ? (
                <Table label="Matches" columns={COLUMNS} rows={data} hrefOf={hrefOf} />
              ) : (
                <Empty title="Nothing has that name">
                  It must be whole and exact. A payout or a balance transaction is known once a
                  report has read it.
                </Empty>
              )}
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
