import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, CircleCheck, Clock, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'neutral';

const ICONS = {
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
  info: Clock,
  neutral: Info,
};

export interface NoticeProps {
  tone: Tone;
  title: ReactNode;
  children?: ReactNode;
  action?: ReactNode;
  large?: boolean;
  role?: 'alert' | 'status';
}

export function Notice({ tone, title, children, action, large, role }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone} ${large ? 'large' : ''}`} role={role}>
      <Icon />
      <div>
        <strong>{title}</strong>
        {children}
      </div>
      {action}
    </div>
  );
}

interface FailureProps {
  title: string;
  error: Error | null;
  action?: ReactNode;
}

export function Failure({ title, error, action }: FailureProps): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="bad" title={title} role="alert" action={action}>
      {error.message}
    </Notice>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <p className="empty">
      <strong>{title}</strong>
      {children}
    </p>
  );
}

interface LoadedProps<Answer> {
  query: UseQueryResult<Answer>;
  children: (answer: Answer) => ReactNode;
}

/** A query's loading, failed and loaded states. Figures that could not be refreshed say so. */
export function Loaded<Answer>({ query, children }: LoadedProps<Answer>): ReactNode {
  const { data, error, isPending, isFetching, refetch } = query;
  if (isPending) {
    return (
      <div className="skeleton" role="status" aria-label="Loading">
        <i />
        <i />
        <i />
        <i />
      </div>
    );
  }
  const retry = (
    <button disabled={isFetching} onClick={() => void refetch()}>
      Try again
    </button>
  );
  const title = data === undefined ? 'This could not be loaded' : 'What follows may be out of date';
  return (
    <>
      <Failure title={title} error={error} action={retry} />
      {data !== undefined && children(data)}
    </>
  );
}
