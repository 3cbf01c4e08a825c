import type { ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, ResponsiveContainer, Tooltip, XAxis, YAxis } from 'recharts';
import { Card } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import { count, dayText, Money, useAmountText } from '../ui/values.js';

export interface DailyChartProps {
  title: string;
  note: string;
  colour: string;
  days: string[];
  /** By day. */
  values: Map<string, number>;
  /** Without one, the values are counts. */
  currency?: string;
  empty: string;
}

const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--ink-soft)' } };

export default function DailyChart(props: DailyChartProps): ReactNode {
  const { title, note, days, values, currency, empty } = props;

  const data = days.map((day) => ({ day, value: values.get(day) ?? 0 }));

  if (data.every(({ value }) => value === 0)) {
    return (
      <Card title={title}>
        <Empty title={empty} />
      </Card>
    );
  }
  return (
    <Card title={title} padded>
      <div>
        <p className="figure">
          <Figure value={data.reduce((total, { value }) => total + value, 0)} currency={currency} />
        </p>
        <p className="soft small">{note}</p>
      </div>
      <div className="chart">
        <Bars {...props} data={data} />
      </div>
    </Card>
  );
}

function Bars(props: DailyChartProps & { data: { day: string; value: number }[] }): ReactNode {
  const { title, colour, values, currency, data } = props;
  const amountText = useAmountText();
  return (
    <ResponsiveContainer>
      <BarChart data={data} aria-label={`${title} by day`} margin={{ top: 8, right: 4 }}>
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          {...AXIS}
          dataKey="day"
          minTickGap={36}
          height={22}
          tickFormatter={(day: string) => dayText(day, 'd MMM')}
        />
        <YAxis
          {...AXIS}
          width={40}
          tickCount={4}
          allowDecimals={false}
          tickFormatter={(value: number) =>
            currency ? amountText(value, currency, { notation: 'compact' }) : count(value)
          }
        />
        <Tooltip
          cursor={{ fill: 'var(--page)' }}
          isAnimationActive={false}
          content={({ label }) =>
            typeof label === 'string' && (
              <p className="card chart-tip" role="status">
                {dayText(label)}:{' '}
                <strong>
                  <Figure value={values.get(label) ?? 0} currency={currency} />
                </strong>
              </p>
            )
          }
        />
        <Bar dataKey="value" fill={colour} radius={[2, 2, 0, 0]} isAnimationActive={false} />
      </BarChart>
    </ResponsiveContainer>
  );
}

function Figure({ value, currency }: { value: number; currency: string | undefined }): ReactNode {
  return currency ? <Money amount={value} currency={currency} /> : count(value);
}
