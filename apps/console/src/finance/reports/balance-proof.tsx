import type { ReactNode } from 'react';
import type { Schemas } from '#client';
import { Card } from '../ui/page.js';
import { type Column, Table } from '../ui/table.js';
import { daysText, Money } from '../ui/values.js';
import type { Run } from './run.js';

type Proof = Schemas['CurrencyProof'];

const FIGURES = { Opening: 'opening', '+ Rows': 'rows', "Stripe's balance": 'provider' } as const;

const COLUMNS: Column<Proof>[] = [
  ...Object.entries(FIGURES).map(([name, figure]) => ({
    name,
    className: 'number',
    cell: ({ [figure]: amount, currency }: Proof) => <Money {...{ amount, currency }} />,
  })),
  {
    name: 'Gap',
    className: 'number',
    cell: ({ gap, currency }) => {
      const money = <Money amount={gap} currency={currency} />;
      return gap === 0 ? money : <mark>≠ {money}</mark>;
    },
  },
];

export function BalanceProof({ source, balance }: Run): ReactNode {
  if (source !== 'api') return null;
  return (
    <Card
      title="Proof of the balance"
      aside={balance && <span className="soft">{daysText(balance)}, when this report ran</span>}
      padded={!balance?.currencies.length}
    >
      {balance?.currencies.length ? (
        <Table label="Balance by currency" columns={COLUMNS} rows={balance.currencies} />
      ) : (
        <p className="soft">
          {balance
            ? "The books and Stripe's balance were both empty."
            : "This report did not set the books against Stripe's balance."}
        </p>
      )}
    </Card>
  );
}
