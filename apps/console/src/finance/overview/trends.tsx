import { lazy, type ReactNode, Suspense } from 'react';
import type { Schemas } from '#client';
import { useFilters } from '../shell/session.js';
import { Choice } from '../ui/forms.js';
import { sumBy } from '../ui/sum-by.js';
import { addDays, count } from '../ui/values.js';

// The chart library is half of the console's code, and the verdict should not wait for it.
const DailyChart = lazy(() => import('./daily-chart.js'));

type Overview = Schemas['AccountOverview'];

const SPANS = { 7: '7 days', 30: '30 days', 90: '90 days' };

export function Trends({ today, sales, fees }: Overview): ReactNode {
  const [filters, setFilters] = useFilters();
  const span = filters.days && Object.hasOwn(SPANS, filters.days) ? Number(filters.days) : 30;
  const days = Array.from({ length: span }, (_, place) => addDays(today, place + 1 - span));
  const busiestFirst = [...sumBy(sales, 'currency', 'payments')].sort((a, b) => b[1] - a[1]);
  const currencies = [
    ...new Set([...busiestFirst.map(([code]) => code), ...fees.map((day) => day.currency)]),
  ];
  const currency = currencies.find((code) => code === filters.currency) ?? currencies[0];

  return (
    <>
      <div className="row apart">
        <h2>Over time</h2>
        <div className="row apart">
          {currency && (
            <Choice
              label="Currency"
              value={currency}
              onChange={(code) => setFilters({ currency: code })}
              options={Object.fromEntries(currencies.map((code) => [code, code.toUpperCase()]))}
            />
          )}
          <Choice
            label="Last"
            value={String(span)}
            options={SPANS}
            onChange={(chosen) => setFilters({ days: chosen })}
          />
        </div>
      </div>
      <div className="columns thirds">
        <Charts {...{ today, sales, fees, days, currency }} />
      </div>
    </>
  );
}

interface ChartsProps extends Pick<Overview, 'today' | 'sales' | 'fees'> {
  days: string[];
  currency: string | undefined;
}

function Charts({ today, sales, fees, days, currency }: ChartsProps): ReactNode {
  const sold = sales.filter((day) => day.currency === currency && day.day >= (days[0] ?? today));
  const payments = count(
    sold.reduce((total, day) => total + day.payments, 0),
    'payment',
  );
  // Fees are taken in the settlement currency, whichever one the shopper paid in.
  const feeCurrency = (fees.find((day) => day.currency === currency) ?? fees[0])?.currency;
  return (
    <Suspense>
      <DailyChart
        title="Volume"
        note={`${payments}, before refunds`}
        empty="No payments"
        colour="var(--accent)"
        {...{ days, currency }}
        values={sumBy(sold, 'day', 'volume')}
      />
      <DailyChart
        title="Fees"
        note={`On all sales settled in ${feeCurrency?.toUpperCase()}`}
        empty="No fees read yet"
        colour="var(--ink-soft)"
        days={days}
        currency={feeCurrency}
        values={sumBy(
          fees.filter((day) => day.currency === feeCurrency),
          'day',
          'fees',
        )}
      />
      <DailyChart
        title="Recovered payments"
        note="Paid once after a failed call, in any currency"
        empty="None needed recovering"
        colour="var(--good)"
        days={days}
        values={sumBy(sales, 'day', 'recovered_payments')}
      />
    </Suspense>
  );
}
