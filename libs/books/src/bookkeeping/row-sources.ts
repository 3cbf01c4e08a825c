import { escape } from 'mysql2';
import { inPackets } from '#db';
import type { MatchResult } from '../matching/matching.js';
import type { RecordIndex } from '../matching/our-records.js';

/**
 * Statements that let search and erasure find rows by the ids in them. A row that is matched by its
 * source is left out, because our own record has those ids: an index over every row would slow a run.
 */
export function sourceStatements(matches: MatchResult[], records: RecordIndex): string[] {
  const tuples = matches.flatMap(({ row }) => {
    const { account, id, sourceId, paymentRef, taggedId, paymentId, result } = row;
    if (result === 'matched' && records.named(row)?.sourceId === sourceId) return [];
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
