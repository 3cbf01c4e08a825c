import { Injectable } from '@nestjs/common';
import { format } from 'mysql2';
import { erasable, TextErasures, withErased } from '#audit';
import { Database, type Lease, toStatements } from '#db';
import type { PaymentRecords } from '#payments';
import type { Exception } from '../exceptions/exception.entity.js';
import { ExceptionRegister } from '../exceptions/exception.register.js';
import { isErasable, Trail } from '../exceptions/trail.js';
import { SHOPPER_CATEGORIES } from '../rows/categories.js';
import type { StatementRow } from '../rows/row.entity.js';
import { BooksLock, LOCK_WAIT_MS } from '../sql/books-lock.js';
import { commitAll } from '../sql/statements.js';
import { erasedSides, patternOf } from './erased.js';
import { RunPruner } from './run.pruner.js';

export type RowKey = Pick<StatementRow, 'account' | 'id'>;

export interface EraseOptions {
  /** Also looks in the rows that were never matched to a payment, and in what open runs have read. */
  searchesUnmatched: boolean;
  /** Waits for the books as long as it takes. Otherwise it gives up with `books_busy`. */
  isPatient: boolean;
}

const IS_UNMATCHED = format('payment_id IS NULL AND category IN (?) AND description IS NOT NULL', [
  [...SHOPPER_CATEGORIES.keys()],
]);
const ROWS_OF_PAYMENTS =
  'SELECT id FROM statement_rows FORCE INDEX (by_payment) WHERE payment_id IN (?) AND account = ?';
const UNMATCHED_ROWS_NAMING = `SELECT DISTINCT r.id FROM statement_sources s
  STRAIGHT_JOIN statement_rows r FORCE INDEX (PRIMARY) ON r.account = s.account AND r.id = s.row_id
  WHERE s.source_id IN (?) AND s.account = ? AND ${IS_UNMATCHED}`;

/** Erases descriptions and their copies. No figure and no hash changes. */
@Injectable()
export class BooksEraser {
  constructor(
    private readonly database: Database,
    private readonly lock: BooksLock,
    private readonly register: ExceptionRegister,
    private readonly runs: RunPruner,
    private readonly trail: Trail,
    private readonly erasures: TextErasures,
  ) {}

  /**
   * `markErased` runs while the books are still locked. A run between the two would find the payments
   * not yet erased, and store their descriptions again. It is given the exceptions that are about
   * their rows and name no payment.
   */
  async erase<Result>(
    account: string,
    ended: PaymentRecords[],
    { searchesUnmatched, isPatient }: EraseOptions,
    markErased: (strayIds: string[]) => Promise<Result>,
  ): Promise<Result> {
    if (searchesUnmatched) await this.runs.eraseOfEndedRuns();
    const paymentIds = ended.map(({ payment }) => payment.id);
    const ids = ended.flatMap((records) => records.ids);
    const eraseAndMark = async (lease: Lease): Promise<[Result, boolean]> => {
      const rowIds = await this.rowIds(ROWS_OF_PAYMENTS, paymentIds, account);
      if (searchesUnmatched) {
        rowIds.push(...(await this.rowIds(UNMATCHED_ROWS_NAMING, ids, account)));
        const known = new Set<string | null>([...ids, ...rowIds]);
        await this.runs.eraseOfOpenRuns(account, ({ id, sourceId, paymentRef, taggedId }) =>
          [id, sourceId, paymentRef, taggedId].some((each) => known.has(each)),
        );
      }
      const exceptions = await this.eraseRows(lease, account, rowIds, ended);
      const strayIds = exceptions.flatMap(({ id, paymentId }) => (paymentId === null ? id : []));
      return [await markErased(strayIds), await lease.isOurs()];
    };
    const waitMs = isPatient ? Infinity : LOCK_WAIT_MS;
    const [result, wasAlone] = await this.lock.hold(account, waitMs, eraseAndMark);
    if (wasAlone) return result;
    // A run took over the books, and may have stored the descriptions again before the mark.
    const again = { searchesUnmatched, isPatient: true };
    return this.erase(account, ended, again, () => Promise.resolve(result));
  }

  /**
   * For shoppers' rows that match no payment of ours, and so age by their own time. Looks at `limit`
   * rows, and gives the last of them if there may be more.
   */
  async eraseUnmatched(
    cutoff: Date,
    after: RowKey | undefined,
    limit: number,
  ): Promise<RowKey | undefined> {
    const { account = '', id = '' } = after ?? {};
    const rows = await this.database.query<RowKey & { isDue: number }>(
      `SELECT account, id, ${IS_UNMATCHED} AND created_at < ? isDue
       FROM statement_rows FORCE INDEX (PRIMARY)
       WHERE account > ? OR (account = ? AND id > ?) ORDER BY account, id LIMIT ?`,
      [cutoff, account, account, id, limit],
    );
    const due = rows.filter(({ isDue }) => isDue);
    for (const each of new Set(due.map((row) => row.account))) {
      const ids = due.flatMap((row) => (row.account === each ? row.id : []));
      await this.lock.hold(each, LOCK_WAIT_MS, (lease) => this.eraseRows(lease, each, ids));
    }
    const last = rows[limit - 1];
    return last && { account: last.account, id: last.id };
  }

  private async rowIds(sql: string, ids: string[], account: string): Promise<string[]> {
    const rows = await this.database.query<{ id: string }>(sql, [ids, account]);
    return rows.map(({ id }) => id);
  }

  private async eraseRows(
    lease: Lease,
    account: string,
    rowIds: string[],
    ended: PaymentRecords[] = [],
  ): Promise<Exception[]> {
    const paymentIds = ended.map(({ payment }) => payment.id);
    const found = [
      ...(await this.register.select(account, 'payment_id', paymentIds)),
      ...(await this.register.select(account, 'row_id', rowIds)),
    ];
    const exceptions = [...new Map(found.map((exception) => [exception.id, exception])).values()];
    const writes = exceptions.map((exception) =>
      this.register.exceptions.update(exception.id, erasedSides(exception)),
    );
    const descriptions =
      'UPDATE statement_rows SET description = NULL WHERE account = ? AND id IN (?)';
    await commitAll(lease, [
      ...(rowIds.length > 0 ? [format(descriptions, [account, rowIds])] : []),
      ...toStatements(writes),
      ...(ended.length > 0 ? await this.reasonStatements(account, exceptions, ended) : []),
    ]);
    return exceptions;
  }

  /** Takes the shoppers' words out of the reasons that staff gave, in trails and in the audit log. */
  private async reasonStatements(
    account: string,
    exceptions: Exception[],
    ended: PaymentRecords[],
  ): Promise<string[]> {
    const textsOf = new Map(ended.flatMap(({ ids, texts }) => ids.map((id) => [id, texts])));
    const allTexts = ended.flatMap(({ texts }) => texts);
    const statements: string[] = [];
    for (const { id, paymentId } of exceptions) {
      const texts = paymentId === null ? allTexts : (textsOf.get(paymentId) ?? []);
      textsOf.set(id, texts);
      const pattern = patternOf(texts);
      if (!pattern) continue;
      const lines = await this.trail.lines.select('WHERE exception_id = ?', [id]);
      for (const { id: lineId, detail, detailKey: key } of lines.filter(isErasable)) {
        // A line that the log does not cover yet has no key, and needs no entry.
        const left = detail && withErased(key ? { text: detail, key } : erasable(detail), pattern);
        if (!left) continue;
        const changes = { detail: left.text, detailKey: key && left.key };
        statements.push(...toStatements([this.trail.lines.update(lineId, changes)]));
        if (key) statements.push(this.erasures.statement(account, lineId, left));
      }
    }
    const patternFor = (subject: string): RegExp | null => patternOf(textsOf.get(subject) ?? []);
    return [...statements, ...(await this.erasures.ofNotes(patternFor, [...textsOf.keys()]))];
  }
}
