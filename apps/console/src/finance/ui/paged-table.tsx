import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useLocation, useNavigate, useSearchParams } from 'react-router';
import { type Page, queryString } from '../api/client.js';
import { Loaded } from './states.js';
import { Table, type TableProps } from './table.js';

const PAGE_SIZE = 25;

/** What to ask a list route for, to get the page that the address names. */
export function usePageParams(): { limit: number; starting_after: string | undefined } {
  return { limit: PAGE_SIZE, starting_after: useSearchParams()[0].get('after') ?? undefined };
}

interface PagedTableProps<Row> extends Omit<TableProps<Row>, 'rows'> {
  query: UseQueryResult<Page<Row>>;
  empty: ReactNode;
  /** Also the cursor of the page that follows the row. */
  idOf: (row: Row) => string;
}

export function PagedTable<Row>({ query, empty, ...table }: PagedTableProps<Row>): ReactNode {
  return (
    <Loaded query={query}>
      {({ data, has_more }) => {
        const last = data.at(-1);
        return (
          <>
            {last ? <Table {...table} rows={data} /> : empty}
            <Pager next={has_more && last ? table.idOf(last) : undefined} />
          </>
        );
      }}
    </Loaded>
  );
}

/** A cursor only leads forward, so the history entry remembers the pages before this one. */
function Pager({ next }: { next: string | undefined }): ReactNode {
  const navigate = useNavigate();
  const { after, ...filters } = Object.fromEntries(useSearchParams()[0]);
  const earlier = (useLocation().state as string[] | null) ?? [];
  if (!after && !next) return null;
  const go = (cursor: string | undefined, state: string[]): void =>
    void navigate(
      { search: queryString({ ...filters, after: cursor }) },
      { state, preventScrollReset: true },
    );
  return (
    <div className="row end pager">
      <button disabled={!after} onClick={() => go(earlier.at(-1), earlier.slice(0, -1))}>
        {after && earlier.length === 0 ? 'First page' : 'Previous'}
      </button>
      <button disabled={!next} onClick={() => go(next, [...earlier, after ?? ''])}>
        Next
      </button>
    </div>
  );
}
