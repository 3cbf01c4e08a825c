import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import type { Schemas } from '#client';
import { type Page, post, urlOf } from '../api/client.js';
import { useAction, useApi } from '../api/queries.js';
import { useHref } from '../shell/session.js';
import { CategoryTotals, rowColumns } from '../ui/books.js';
import { ForFinance } from '../ui/forms.js';
import { Back, Card, ExportLink, Facts, Heading } from '../ui/page.js';
import { PagedTable, usePageParams } from '../ui/paged-table.js';
import { Empty, Failure, Loaded, Notice } from '../ui/states.js';
import { count, Status, Time, words } from '../ui/values.js';
import { differencesOf, nameOf, PROGRESS_REFRESH_MS, type Run } from './run.js';

type RunRow = Schemas['RunRow'];

const COLUMNS = rowColumns<RunRow>(({ row, transaction_id }) => row ?? transaction_id);

export function ReportScreen(): ReactNode {
  const path = `runs/${encodeURIComponent(useParams().id ?? '')}`;
  const query = useApi<Run>(path, {}, ({ status }) => status === 'running' && PROGRESS_REFRESH_MS);
  return (
    <>
      <Back to="/reports">Reports</Back>
      <Loaded query={query}>
        {(run) => (
          <>
            <Heading title={nameOf(run)} badge={<Status of={run.status} />}>
              {run.status !== 'running' && (
                <ExportLink href={urlOf('exports', { run_id: run.id })}>Export rows</ExportLink>
              )}
            </Heading>
            <Verdict run={run} />
            {run.status !== 'running' && <Findings run={run} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function Verdict({ run }: { run: Run }): ReactNode {
  switch (run.status) {
    case 'running':
      return <Progress {...run.progress} />;
    case 'clean':
      return <Notice tone="good" title="Every row is explained" role="status" />;
    case 'differences':
      return <Differences run={run} />;
    case 'incomplete':
      return <Incomplete run={run} />;
  }
}

function Differences({ run }: { run: Run }): ReactNode {
  const href = useHref();
  const to = href('/exceptions', { account: run.account, run_id: run.id });
  return (
    <Notice
      tone="warn"
      role="status"
      title={`This report found ${count(differencesOf(run), 'difference')}`}
      action={
        <Link className="button" to={to}>
          See the exceptions
        </Link>
      }
    >
      {Object.entries(run.differences)
        .map(([kind, found]) => `${words(kind)}: ${found}`)
        .join(' · ')}
    </Notice>
  );
}

function Incomplete({ run }: { run: Run }): ReactNode {
  const resume = useAction(() => post(`runs/${run.id}/resume`));
  const action = run.retry_at && (
    <ForFinance>
      <button disabled={resume.isPending} onClick={() => resume.mutate()}>
        Resume now
      </button>
    </ForFinance>
  );
  return (
    <>
      <Notice
        large
        tone="bad"
        role="alert"
        title="Incomplete: do not rely on these totals"
        action={action}
      >
        {run.error}
        {run.retry_at && (
          <p>
            It resumes by itself on <Time at={run.retry_at} />.
          </p>
        )}
      </Notice>
      <Failure title="It was not resumed" error={resume.error} />
    </>
  );
}

function Progress({ phase, rows_read: read, rows_checked: checked }: Run['progress']): ReactNode {
  const isReading = phase === 'reading';
  return (
    <Notice tone="info" title={`${words(phase)}…`} role="status">
      {isReading ? `${count(read, 'row')} so far` : `${count(checked)} of ${count(read, 'row')}`}
      <progress aria-label="Progress" max={read || 1} value={isReading ? undefined : checked} />
    </Notice>
  );
}

function Findings({ run }: { run: Run }): ReactNode {
  const rows = useApi<Page<RunRow>>(`runs/${run.id}/rows`, usePageParams());
  return (
    <>
      <div className="with-aside">
        <div className="stack">
          <Card title="Totals by category">
            {run.totals_by_category.length === 0 && <Empty title="No totals" />}
            <CategoryTotals totals={run.totals_by_category} />
          </Card>
          {run.notes.length > 0 && (
            <Card title="Notes" padded>
              {run.notes.map((note) => (
                <p key={note}>{note}</p>
              ))}
            </Card>
          )}
        </div>
        <Proof run={run} />
      </div>
      <Card title="Rows">
        <PagedTable
          label="Rows"
          query={rows}
          columns={COLUMNS}
          idOf={({ id }) => id}
          empty={<Empty title="This report read no rows" />}
        />
      </Card>
    </>
  );
}

function Proof({ run }: { run: Run }): ReactNode {
  const { window, file, finished_at: finishedAt } = run;
  const some = (rows: number): ReactNode => rows > 0 && count(rows);
  return (
    <Card title="Proof of completeness" padded>
      <Facts
        of={{
          Source: file
            ? `A file: ${words(file.layout)}`
            : run.source === 'file'
              ? 'A file'
              : "Stripe's API",
          From: window && <Time at={window.starts_at} />,
          Until: window && <Time at={window.ends_at} />,
          'SHA-256': file && <code className="small">{file.sha256}</code>,
          'Rows read': count(run.progress.rows_read),
          Matched: count(run.matched),
          'Fees, payouts, reserves': some(run.classified),
          "Other systems'": some(run.external),
          Unidentified: some(run.unidentified),
          Unmatched: count(run.unmatched),
          'Started by': run.started_by,
          Finished: finishedAt && <Time at={finishedAt} />,
        }}
      />
    </Card>
  );
}
