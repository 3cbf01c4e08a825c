import type { ReactNode } from 'react';
import type { Schemas } from '#client';
import type { Page } from '../api/client.js';
import { useApi } from '../api/queries.js';
import { useAccount, useHref } from '../shell/session.js';
import { Heading } from '../ui/page.js';
import { PagedTable, usePageParams } from '../ui/paged-table.js';
import { Empty } from '../ui/states.js';
import type { Column } from '../ui/table.js';
import { count, dayText, Money, Status } from '../ui/values.js';
import { VerdictBadge } from '../ui/verdict.js';

type Payout = Schemas['Payout'];

const TIE_OUTS: Record<Payout['tie_out'], string> = {
  tied: 'Adds up',
  differs: 'Differs',
  pending: 'Pending',
  manual: 'Not itemised',
  returned: 'Returned',
};

const COLUMNS: Column<Payout>[] = [
  { name: 'At the bank', opens: true, cell: ({ arrival_on }) => dayText(arrival_on) },
  { name: 'Status', cell: ({ status }) => <Status of={status} /> },
  { name: 'Tie-out', cell: ({ tie_out }) => TIE_OUTS[tie_out] },
  {
    name: 'Verdict',
    cell: ({ id, verdict }) => <VerdictBadge verdict={verdict} about={{ payout_id: id }} />,
  },
  { name: 'Id', className: 'fills soft', cell: ({ id }) => <code>{id}</code> },
  { name: 'Rows', className: 'number', cell: ({ rows }) => count(rows) },
  {
    name: 'Amount',
    className: 'number',
    cell: (payout) => (
      <strong>
        <Money {...payout} />
      </strong>
    ),
  },
];

export function PayoutsScreen(): ReactNode {
  const href = useHref();
  const payouts = useApi<Page<Payout>>('payouts', { account: useAccount(), ...usePageParams() });
  return (
    <>
      <Heading title="Payouts" note="Each deposit in the bank, and what is in it." />
      <div className="card">
        <PagedTable
          label="Payouts"
          query={payouts}
          columns={COLUMNS}
          idOf={({ id }) => id}
          hrefOf={({ id }) => href(`/payouts/${id}`)}
          empty={
            <Empty title="No payouts yet">A payout appears once a report has read its day.</Empty>
          }
        />
      </div>
    </>
  );
}
