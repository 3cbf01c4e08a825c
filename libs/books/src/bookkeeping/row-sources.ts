import { escape } from 'mysql2';
import { inPackets } from '#db';
import type { MatchResult } from '../matching/matching.js';
import type { RecordIndex } from '../matching/our-records.js';
import type { StatementRow } from '../rows/row.entity.js';

export type SourcedRow = Pick<
  StatementRow,
  'account' | 'id' | 'sourceId' | 'paymentRef' | 'taggedId' | 'paymentId'
>;

/** A row that is matched by its source needs none, because our own record has its ids. */
export function rowsNeedingSources(matches: MatchResult[], records: RecordIndex): SourcedRow[] {
  return matches
    .map(({ row }) => row)
    .filter((row) => row.result !== 'matched' || records.named(row)?.sourceId !== row.sourceId);
}

/** Statements that let search and erasure find rows by the ids in them. An index over every row would slow a run. */
export function sourceStatements(rows: SourcedRow[]): string[] {
  const tuples = rows.flatMap(({ account, id, sourceId, paymentRef, taggedId, paymentId }) => {
    const unknownId = paymentId === null ? taggedId : null;
    const sources = [...new Set([sourceId, paymentRef, unknownId])].filter(
      (source) => source !== null,
    );
    return sources.map((source) => `(${escape([source, account, id])})`);
  });
  return inPackets(tuples.sort()).map(
    (some) =>
      `INSERT IGNORE INTO statement_sources (source_id, account, row_id) VALUES ${some.join()}`,
  );
}
