import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import type { Schemas } from '#client';
import { useApi } from '../api/queries.js';
import { useHref } from '../shell/session.js';
import { Back, Card, Heading, Timeline } from '../ui/page.js';
import { Loaded, Notice } from '../ui/states.js';
import { Ago, Money, Status, Time, toneOf, words } from '../ui/values.js';
import { NextStep } from './actions.js';

type Exception = Schemas['ExceptionWithTrail'];
type Side = NonNullable<Exception['ours']>;

const LINES: Record<string, (side: Side) => ReactNode> = {
  Record: ({ type, id }) => (
    <>
      {words(type)} <br />
      <code className="soft small">{id}</code>
    </>
  ),
  Amount: (side) => <Money {...side} />,
  Status: ({ status }) => status && words(status),
  Time: ({ at }) => at && <Time at={at} seconds />,
  'Stripe object': ({ source_id }) => source_id && <code className="small">{source_id}</code>,
  Note: ({ note }) => note,
};

export function ExceptionScreen(): ReactNode {
  const href = useHref();
  const query = useApi<Exception>(`exceptions/${encodeURIComponent(useParams().id ?? '')}`);
  return (
    <>
      <Back to="/exceptions">Exceptions</Back>
      <Loaded query={query}>
        {(exception) => (
          <>
            <Heading
              title={`Exception: ${words(exception.kind)}`}
              badge={<Status of={exception.status} />}
              note={
                <>
                  <Money amount={exception.at_stake} currency={exception.currency} /> at stake ·
                  opened <Ago at={exception.opened_at} />
                </>
              }
            >
              {exception.payment_id && (
                <Link className="button" to={href(`/payments/${exception.payment_id}`)}>
                  Trace the payment
                </Link>
              )}
            </Heading>
            <Notice tone={exception.status === 'open' ? 'warn' : 'neutral'} title="Likely cause">
              {exception.likely_cause}
            </Notice>
            <div className="with-aside">
              <Sides {...exception} />
              <div className="stack">
                <NextStep key={exception.id} exception={exception} />
                <Trail {...exception} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

function differingLine({ kind, ours, theirs }: Exception): string | undefined {
  if (!theirs) return kind === 'missing_at_stripe' ? 'Record' : undefined;
  if (!ours || kind === 'duplicate') return 'Record';
  if (ours.amount !== theirs.amount && ours.currency === theirs.currency) return 'Amount';
  return kind === 'status' ? 'Status' : 'Amount';
}

function Sides(exception: Exception): ReactNode {
  const { ours, theirs } = exception;
  const marked = differingLine(exception);
  const cell = (name: string, side: Side | null): ReactNode => {
    const value = side ? LINES[name]?.(side) : name === 'Record' && 'None';
    return <td>{name === marked ? <mark>{value}</mark> : value}</td>;
  };
  const lines = Object.entries(LINES).filter(([, show]) =>
    [ours, theirs].some((side) => Boolean(side && show(side))),
  );
  return (
    <Card title="Both sides">
      <table className="sides" aria-label="Both sides">
        <thead>
          <tr>
            <th scope="col">
              <span className="unseen">Field</span>
            </th>
            <th scope="col">Ours</th>
            <th scope="col">Stripe's</th>
          </tr>
        </thead>
        <tbody>
          {lines.map(([name]) => (
            <tr key={name} className={name === marked ? 'differs' : ''}>
              <th scope="row" className="soft">
                {name}{' '}
                {name === marked && (
                  <strong role="img" aria-label="differs">
                    ≠
                  </strong>
                )}
              </th>
              {cell(name, ours)}
              {cell(name, theirs)}
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

function Trail({ trail }: Exception): ReactNode {
  const moments = trail.map(({ action, actor, detail, created_at }) => ({
    at: created_at,
    tone: toneOf(action),
    title: words(action),
    detail: (
      <>
        By {actor}
        {detail && <TrailDetail text={detail} />}
      </>
    ),
  }));
  return (
    <Card title="Trail" padded>
      <Timeline moments={moments} />
    </Card>
  );
}

function TrailDetail({ text }: { text: string }): ReactNode {
  const href = useHref();
  const runId = /^Run (run_\w+)$/.exec(text)?.[1];
  return runId ? (
    <>
      , in <Link to={href(`/reports/${runId}`)}>this report</Link>
    </>
  ) : (
    <p>{text}</p>
  );
}
