import { functionalUpdate, type RowSelectionState, type SortingState } from '@tanstack/react-table';
import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'react-router';
import type { Schemas } from '#client';
import { type Page, post } from '../api/client.js';
import { useApi } from '../api/queries.js';
import { useAccount, useFilters, useHref, useSession } from '../shell/session.js';
import { ActionDialog, Choice, Tabs, textOf } from '../ui/forms.js';
import { Heading } from '../ui/page.js';
import { PagedTable, usePageParams } from '../ui/paged-table.js';
import { Empty } from '../ui/states.js';
import { sumBy } from '../ui/sum-by.js';
import type { Column } from '../ui/table.js';
import { Ago, count, Money, Status, words } from '../ui/values.js';
import { Reason } from './actions.js';

type Exception = Schemas['Exception'];

const STATUSES: Record<Exception['status'], string> = {
  open: 'Open',
  waiting: 'Clearing by themselves',
  accepted: 'Accepted',
  resolved: 'Resolved',
};

const KINDS: Record<Exception['kind'], string> = {
  missing_at_stripe: 'Missing at Stripe',
  missing_here: 'Missing here',
  duplicate: 'Duplicate',
  amount: 'Amount',
  currency: 'Currency',
  status: 'Status',
  unknown_category: 'Unknown category',
  unreadable: 'Unreadable',
  stuck: 'Stuck',
  flagged: 'Flagged',
  balance: 'Balance gap',
  changed: 'Changed row',
  payout_failed: 'Failed payout',
  other_activity: 'Other activity',
};

const COLUMNS: Column<Exception>[] = [
  { name: 'Kind', opens: true, cell: ({ kind }) => words(kind) },
  { name: 'Status', cell: ({ status }) => <Status of={status} /> },
  { name: 'Likely cause', className: 'fills soft', cell: ({ likely_cause }) => likely_cause },
  { name: 'Opened', sortId: 'opened', cell: ({ opened_at }) => <Ago at={opened_at} /> },
  {
    name: 'At stake',
    sortId: 'stake',
    className: 'number',
    cell: ({ at_stake, currency }) => <Money amount={at_stake} currency={currency} />,
  },
];

export function ExceptionsScreen(): ReactNode {
  const [{ run_id, status = run_id ? '' : 'open', kind = '', currency = '' }, setFilters] =
    useFilters();
  const stakes = useApi<Page<Schemas['ExceptionStake']>>('exceptions/summary', {
    account: useAccount(),
  });
  const currencies = [...(stakes.data?.data.map((stake) => stake.currency) ?? []), currency];
  return (
    <>
      <Heading title="Exceptions" note="What the reports could not explain." />
      <div className="row apart">
        <Tabs
          label="Status"
          value={status}
          options={{ ...(run_id && { '': 'All' }), ...STATUSES }}
          onChange={(value) => setFilters({ status: value })}
        />
        <div className="row filters">
          {run_id && (
            <button
              aria-label="Of one report: show all"
              onClick={() => setFilters({ run_id: undefined })}
            >
              Of one report <X />
            </button>
          )}
          <Choice
            label="Kind"
            value={kind}
            options={{ '': 'Any', ...KINDS }}
            onChange={(value) => setFilters({ kind: value })}
          />
          <Choice
            label="Currency"
            value={currency}
            onChange={(value) => setFilters({ currency: value })}
            options={Object.fromEntries(
              ['', ...currencies].map((code) => [code, code.toUpperCase() || 'Any']),
            )}
          />
        </div>
      </div>
      <Queue filter={{ run_id, status, kind, currency }} />
    </>
  );
}

function Queue({ filter }: { filter: Record<string, string | undefined> }): ReactNode {
  const [{ sort = 'oldest' }, setFilters] = useFilters();
  const href = useHref();
  const queue = useApi<Page<Exception>>('exceptions', {
    account: useAccount(),
    ...filter,
    sort,
    ...usePageParams(),
  });
  const [rowSelection, select] = useSelection();
  const chosen = queue.data?.data.filter(({ id }) => rowSelection[id]) ?? [];
  const mayAccept = useSession().role === 'finance' && queue.data?.data.some(isAcceptable);
  const sorting: SortingState = [
    { id: sort === 'largest' ? 'stake' : 'opened', desc: sort !== 'oldest' },
  ];
  const isWholeQueue =
    filter.status === 'open' && !filter.kind && !filter.currency && !filter.run_id;
  return (
    <div className="card">
      {mayAccept && <AcceptMany chosen={chosen} onDone={() => select({})} />}
      <PagedTable
        label="Exceptions"
        query={queue}
        columns={COLUMNS}
        idOf={({ id }) => id}
        hrefOf={({ id }) => href(`/exceptions/${id}`)}
        empty={
          isWholeQueue ? (
            <Empty title="The queue is empty">Everything that was found is dealt with.</Empty>
          ) : (
            <Empty title="No exception fits these filters" />
          )
        }
        state={{ sorting, rowSelection }}
        enableRowSelection={({ original }) => isAcceptable(original)}
        onRowSelectionChange={
          mayAccept ? (update) => select(functionalUpdate(update, rowSelection)) : undefined
        }
        onSortingChange={(update) => {
          const [{ id, desc } = {}] = functionalUpdate(update, sorting);
          setFilters({ sort: id === 'stake' ? 'largest' : desc ? 'newest' : 'oldest' });
        }}
      />
    </div>
  );
}

function isAcceptable({ actions }: Exception): boolean {
  return actions.includes('accept');
}

/** A selection belongs to the page that it was made on, so nothing unseen can be accepted. */
function useSelection(): [RowSelectionState, (rows: RowSelectionState) => void] {
  const { search } = useLocation();
  const [made, setMade] = useState({ search, rows: {} });
  return [made.search === search ? made.rows : {}, (rows) => setMade({ search, rows })];
}

function AcceptMany({ chosen, onDone }: { chosen: Exception[]; onDone: () => void }): ReactNode {
  const stakes = sumBy(chosen, 'currency', 'at_stake');
  return (
    <header className="row apart">
      <p role="status" className="soft">
        {chosen.length > 0
          ? `${count(chosen.length)} selected`
          : 'Select several to accept them for one reason.'}
      </p>
      <ActionDialog
        label="Accept selected"
        title={`Accept ${count(chosen.length, 'exception')}`}
        confirm="Accept"
        disabled={chosen.length === 0}
        act={(form) =>
          post('exceptions/accept', {
            ids: chosen.map(({ id }) => id),
            reason: textOf(form, 'reason'),
          })
        }
        onDone={onDone}
      >
        <p className="row">
          At stake:
          {[...stakes].map(([currency, amount]) => (
            <strong key={currency}>
              <Money {...{ amount, currency }} />
            </strong>
          ))}
        </p>
        <Reason />
      </ActionDialog>
    </header>
  );
}
