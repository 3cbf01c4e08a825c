import { lazy, type ReactNode, Suspense } from 'react';
import type { Schemas } from '#client';
import { useApi } from '../api/queries.js';
import { useAccount, useFilters, useSession } from '../shell/session.js';
import { Choice } from '../ui/forms.js';
import { Heading } from '../ui/page.js';
import { Loaded } from '../ui/states.js';
import { addDays, count } from '../ui/values.js';
import { sumBy } from '../ui/sum-by.js';
import { DailyChecks } from './daily-checks.js';
import { OpenExceptions, OpenOperations } from './open-work.js';

// The chart library is half of the console's code, and the verdict should not wait for it.
const DailyChart = lazy(() => import('./daily-chart.js'));

type Overview = Schemas['AccountOverview'];

const REFRESH_MS = 5000;
const SPANS = { 7: '7 days', 30: '30 days', 90: '90 days' };

export function OverviewScreen(): ReactNode {
  const { timezone } = useSession();
  const overview = useApi<Overview>('overview', { account: useAccount() }, () => REFRESH_MS);
  return (
    <>
      <Heading title="Overview" note={`Days and times are in ${timezone}.`} />
      <Loaded query={overview}>
        {(loaded) => (
          <>
            <DailyChecks checks={loaded.checks} />
            <div className="columns">
              <OpenExceptions stakes={loaded.open_exceptions} />
              <OpenOperations counts={loaded.open_operations} oldest={loaded.oldest_unclear} />
            </div>
            <Trends {...loaded} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Trends({ today, sales, fees }: Overview): ReactNode {
  const [filters, setFilters] = useFilters();
  const span = filters.days && Object.hasOwn(SPANS, filters.days) ? Number(filters.days) : 30;
  const days = Array.from({ length: span }, (_, place) => addDays(today, place + 1 - span));
  const busiestFirst = [...sumBy(sales, 'currency', 'payments')].sort((a, b) => b[1] - a[1]);
  const currencies = [
    ...new Set([...busiestFirst.map(([code]) => code), ...fees.map((day) => day.currency)]),
  ];
  const currency = currencies.find((code) => code === filters.currency) ?? currencies[0];
  const sold = sales.filter((day) => day.currency === currency && day.day >= (days[0] ?? today));
  const payments = count(
    sold.reduce((total, day) => total + day.payments, 0),
    'payment',
  );
  // Fees are taken in the settlement currency, whichever one the shopper paid in.
  const feeCurrency = (fees.find((day) => day.currency === currency) ?? fees[0])?.currency;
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
      </div>
    </>
  );
}
