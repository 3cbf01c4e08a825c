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

type Payout = Schemas['Payout'];

export const TIE_OUTS: Record<Payout['tie_out'], string> = {
  tied: 'ties_out',
  differs: 'differs',
  pending: 'pending',
  manual: 'not_itemised',
  returned: 'returned',
};

const COLUMNS: Column<Payout>[] = [
  { name: 'At the bank', opens: true, cell: ({ arrival_on }) => dayText(arrival_on) },
  { name: 'Status', cell: ({ status }) => <Status of={status} /> },
  { name: 'Tie-out', cell: ({ tie_out }) => <Status of={TIE_OUTS[tie_out]} /> },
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
