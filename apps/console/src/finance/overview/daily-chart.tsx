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
  const { title, note, colour, days, values, currency, empty } = props;
  const amountText = useAmountText();
  const data = days.map((day) => ({ day, value: values.get(day) ?? 0 }));
  const shown = (value: number): ReactNode =>
    currency ? <Money amount={value} currency={currency} /> : count(value);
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
        <p className="figure">{shown(data.reduce((total, { value }) => total + value, 0))}</p>
        <p className="soft small">{note}</p>
      </div>
      <div className="chart">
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
                    {dayText(label)}: <strong>{shown(values.get(label) ?? 0)}</strong>
                  </p>
                )
              }
            />
            <Bar dataKey="value" fill={colour} radius={[2, 2, 0, 0]} isAnimationActive={false} />
          </BarChart>
        </ResponsiveContainer>
      </div>
    </Card>
  );
}
