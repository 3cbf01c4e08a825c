import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '#client';
import { useHref } from '../shell/session.js';
import { type Column, Table } from './table.js';
import { count, Money, Status, Time, words } from './values.js';

type Total = Schemas['CategoryTotal'];
type Row = Schemas['BalanceRow'];

const FIGURES = ['gross', 'fee', 'net'] as const;

/** One table for each currency, so that no total mixes two. */
export function CategoryTotals({ totals }: { totals: Total[] }): ReactNode {
  return [...new Set(totals.map(({ currency }) => currency))].map((currency) => {
    const rows = totals.filter((total) => total.currency === currency);
    const sum = (figure: (typeof FIGURES)[number] | 'rows'): number =>
      rows.reduce((all, total) => all + total[figure], 0);
    const columns: Column<Total>[] = [
      { name: 'Category', cell: ({ category }) => words(category), footer: 'Total' },
      {
        name: 'Rows',
        className: 'number',
        cell: (total) => count(total.rows),
        footer: count(sum('rows')),
      },
      ...FIGURES.map((figure) => ({
        name: words(figure),
        className: 'number',
        cell: (total: Total) => <Money amount={total[figure]} currency={currency} />,
        footer: <Money amount={sum(figure)} currency={currency} />,
      })),
    ];
    const label = `Totals in ${currency.toUpperCase()}`;
    return <Table key={currency} {...{ label, columns, rows }} />;
  });
}

/** The columns for rows of Stripe's balance. `rowOf` gives the id alone of one that the books lack. */
export function rowColumns<Item>(rowOf: (item: Item) => Row | string): Column<Item>[] {
  const of = (cell: (row: Row) => ReactNode) => (item: Item) => {
    const row = rowOf(item);
    return typeof row === 'string' ? null : cell(row);
  };
  return [
    { name: 'Date', cell: of(({ created_at }) => <Time at={created_at} />) },
    { name: 'Category', className: 'wide-only', cell: of(({ category }) => words(category)) },
    { name: 'Description', className: 'fills', cell: (item) => <Description row={rowOf(item)} /> },
    { name: 'Result', cell: of(({ result }) => <Status of={result} />) },
    ...FIGURES.map((figure) => ({
      name: words(figure),
      className: 'number',
      cell: of(({ [figure]: amount, currency }) =>
        amount === null ? (
          <span className="soft">Not known</span>
        ) : (
          <Money {...{ amount, currency }} />
        ),
      ),
    })),
  ];
}

function Description({ row }: { row: Row | string }): ReactNode {
  const href = useHref();
  if (typeof row === 'string') return `${row} is not in the books`;
  const { payment_id: paymentId, customer_amount: amount, customer_currency: currency } = row;
  const text = row.description ?? row.source_id ?? row.id;
  return (
    <span title={`${text} (${row.id})`}>
      {paymentId ? <Link to={href(`/payments/${paymentId}`)}>{text}</Link> : text}
      {amount !== null && currency && currency !== row.currency && (
        <span className="soft">
          {' '}
          · <Money {...{ amount, currency }} />
        </span>
      )}
    </span>
  );
}
