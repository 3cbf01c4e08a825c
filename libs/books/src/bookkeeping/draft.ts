import { isContradiction } from '../matching/causes.js';
import type { Inspection } from '../exceptions/exception.register.js';
import { type Finding, revision } from '../matching/finding.js';
import type { Judgement } from '../matching/matching.js';
import type { StatementRow } from '../rows/row.entity.js';

/** Rows on their way into the books. */
export interface Draft {
  /** As stored, by id. */
  known: Map<string, StatementRow>;
  rows: Map<string, StatementRow>;
  /** The rows that were just read, with what they contradicted, if anything. */
  read: Map<string, Finding | undefined>;
  /** What Stripe now says of rows that it gave otherwise, or did not list when their day was final. */
  revised: Map<string, StatementRow>;
  removed: StatementRow[];
  /** What the caller found, to commit with the rows. */
  findings: Finding[];
}

export function draftOf(stored: StatementRow[]): Draft {
  return {
    known: new Map(stored.map((row) => [row.id, row])),
    rows: new Map(stored.map((row) => [row.id, { ...row }])),
    read: new Map(),
    revised: new Map(),
    removed: [],
    findings: [],
  };
}

/** What a draft does to exceptions. `passId` marks the rows that a run is counting. */
export function inspectionOf(draft: Draft, judgements: Judgement[], passId?: string): Inspection {
  const findings = [...draft.findings];
  const ofRun = new Set(findings);
  for (const judgement of judgements) {
    const { row, finding } = judgement;
    const contradicted = draft.read.get(row.id);
    // Where a file corrects another and our record bears it out, nothing is left to explain.
    const isBorneOut = row.result === 'matched' && contradicted?.cause === 'files_disagree';
    for (const found of [
      finding,
      isBorneOut ? undefined : contradicted,
      revisionIn(draft, judgement),
    ]) {
      if (!found) continue;
      findings.push(found);
      if (row.seenIn === passId) ofRun.add(found);
    }
  }
  const removed = new Set(draft.removed.map(({ id }) => id));
  return {
    findings,
    isOfRun: (finding) => ofRun.has(finding),
    scope: { column: 'row_id', ids: [...draft.known.keys(), ...removed] },
    // Only a person can end a revision, and only another reading a contradiction between readings.
    covers: ({ kind, cause, rowId }) =>
      kind !== 'changed' &&
      (!isContradiction(cause) || draft.read.has(rowId ?? '') || removed.has(rowId ?? '')),
  };
}

/** A revision is raised only where matching would not show it. */
function revisionIn({ known, revised }: Draft, { row, finding }: Judgement): Finding | undefined {
  const now = revised.get(row.id);
  if (!now) return undefined;
  const before = known.get(row.id);
  if (!before?.fromApi) {
    return finding || row.result === 'matched' ? undefined : revision(undefined, now);
  }
  const isMatchedOn = before.gross !== now.gross || before.currency !== now.currency;
  const isShown = row.result === 'difference' || before.result === 'difference';
  return isMatchedOn && isShown ? undefined : revision(before, now);
}
