import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '#client';
import { useHref } from '../shell/session.js';
import { Notice, type Tone } from '../ui/states.js';
import { Ago, count, dayText } from '../ui/values.js';

type Check = Schemas['OverviewCheck'];

/** How each state reads of a day. The sign tells them apart without colour. */
const VERDICTS: Record<Check['status'] | 'explained', [tone: Tone, verdict: string, sign: string]> =
  {
    clean: ['good', 'matches Stripe', ''],
    explained: ['good', 'has nothing left to explain', ''],
    differences: ['warn', 'does not match Stripe', ' ≠'],
    incomplete: ['bad', 'could not be checked in full', ' !'],
    late: ['bad', 'has not been checked: its report is late', ' !'],
    running: ['info', 'is being checked', '…'],
    so_far: ['info', 'matches so far', '…'],
    due: ['info', 'will be checked shortly', '…'],
    before_start: ['neutral', 'had nothing to check', ''],
  };

function verdictOf({ status, open_exceptions: open }: Check): (typeof VERDICTS)['clean'] {
  return VERDICTS[status === 'differences' && open === 0 ? 'explained' : status];
}

export function DailyChecks({ checks }: { checks: Check[] }): ReactNode {
  const href = useHref();
  const hrefOf = ({ run_id: id }: Check): string => href(id ? `/reports/${id}` : '/reports');
  const yesterday = checks.at(-1);
  if (!yesterday) return null;
  const [tone, verdict] = verdictOf(yesterday);
  const unproved = checks.slice(0, -1).filter((check) => verdictOf(check)[0] === 'bad');
  return (
    <section className="stack" aria-label="Daily check">
      <Notice
        large
        tone={tone}
        title={`Yesterday ${verdict}`}
        role={tone === 'bad' ? 'alert' : 'status'}
        action={
          <Link className="button" to={hrefOf(yesterday)}>
            {yesterday.run_id ? 'Open the report' : 'Go to reports'}
          </Link>
        }
      >
        {dayText(yesterday.day, 'cccc d MMMM')} · <Evidence {...yesterday} />
      </Notice>
      {unproved.length > 0 && (
        <Notice
          tone="bad"
          title={`No complete report for ${count(unproved.length, 'earlier day')}`}
          role="alert"
        >
          {unproved.map(({ day }) => dayText(day, 'd MMM')).join(', ')}
        </Notice>
      )}
      <ol className="days" aria-label="Recent days">
        {checks.map((check) => (
          <Day key={check.day} check={check} href={hrefOf(check)} />
        ))}
      </ol>
    </section>
  );
}

function Day({ check, href }: { check: Check; href: string }): ReactNode {
  const [tone, verdict, sign] = verdictOf(check);
  const text = `${dayText(check.day, 'd MMM')} ${verdict}`;
  return (
    <li className={tone}>
      <Link to={href} title={text} aria-label={text}>
        {dayText(check.day, 'd')}
        <span className="wide-only"> {dayText(check.day, 'MMM')}</span>
        {sign}
      </Link>
    </li>
  );
}

function Evidence({ status, checked_at, rows_read, open_exceptions, error }: Check): ReactNode {
  if (status === 'before_start') return 'The first report follows the first day of payments.';
  if (status === 'due') return 'The report starts once Stripe has finished booking the day.';
  if (status === 'late') return 'Run it by hand, and ask engineering whether a worker is running.';
  return (
    <>
      {count(rows_read, 'row')} read
      {open_exceptions > 0 && ` · ${count(open_exceptions, 'open exception')}`}
      {checked_at && (
        <>
          {' '}
          · {status === 'incomplete' ? 'tried' : 'checked'} <Ago at={checked_at} />
        </>
      )}
      {error && <p>{error}</p>}
    </>
  );
}
