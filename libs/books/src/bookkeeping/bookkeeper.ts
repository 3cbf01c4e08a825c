import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { format } from 'mysql2';
import { Clock, Settings } from '#core';
import { Database, type Table, toStatements, type Write } from '#db';
import { Ledger } from '#ledger';
import { AccountStart } from '#payments';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import {
  ExceptionRegister,
  type Inspection,
  type Actor,
} from '../exceptions/exception.register.js';
import type { Finding } from '../matching/finding.js';
import { writeBehind } from '../sql/overlap.js';
import { commitAll, toReplacements } from '../sql/statements.js';
import { resetTieOuts } from '../store/payout.entity.js';
import { ClosedPeriods } from '../store/closed-periods.js';
import { CategoryRules } from '../rules/category-rules.js';
import type { Coverage } from '../store/coverage.js';
import { applyRules } from '../rules/account-rows.js';
import { BooksLock, LOCK_WAIT_MS } from '../sql/books-lock.js';
import { BookChanges } from '../rows/day-totals.js';
import { addReadings } from './add-readings.js';
import type { OpenBooks, Pass } from './open-books.js';
import { dropErasedDescriptions } from './descriptions.js';
import { rowsNeedingSources, sourceStatements } from './row-sources.js';
import { Draft, inspectionOf, onceWritten } from './draft.js';
import { matchRows, type MatchResult } from '../matching/matching.js';
import { withNamedBook } from '../matching/named-books.js';
import { OurRecords, type RecordIndex } from '../matching/our-records.js';
import { isFrozen, placed, sameFigures } from '../rows/readings.js';
import { type Reading, StatementRow } from '../rows/row.entity.js';
import { RunStore } from '../store/run.store.js';

/** Readings, with the records of ours that they name. */
export interface Batch {
  readings: Reading[];
  records: RecordIndex;
}

/** A draft that has been matched, and is ready to be stored. */
interface Matched {
  rows: StatementRow[];
  inspection: Inspection;
  statements: string[];
}

/**
 * The only writer of the provider's rows. A row, its day's totals, its postings and its exception
 * commit together.
 */
@Injectable()
export class Bookkeeper {
  readonly rows: Table<StatementRow>;

  constructor(
    database: Database,
    private readonly calendar: BusinessCalendar,
    private readonly lock: BooksLock,
    private readonly records: OurRecords,
    private readonly accountStart: AccountStart,
    private readonly register: ExceptionRegister,
    private readonly periods: ClosedPeriods,
    private readonly rules: CategoryRules,
    private readonly runs: RunStore,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
    private readonly settings: Settings,
  ) {
    this.rows = database.table(StatementRow);
  }

  /** Runs `work` as the only writer of the account's books. It must not call the provider. */
  write<Result>(
    account: string,
    actor: Actor,
    work: (books: OpenBooks) => Promise<Result>,
  ): Promise<Result> {
    const waitMs = actor.person === undefined ? Infinity : LOCK_WAIT_MS;
    return this.lock.hold(account, waitMs, async (lease) => {
      await this.calendar.pin();
      const days = await this.periods.openDays(account);
      let coverage: Promise<Coverage> | undefined;
      return work({
        lease,
        account,
        actor,
        now: this.clock.now(),
        ourStart: await this.accountStart.of(account),
        rules: await this.rules.of(account),
        coverage: () => (coverage ??= this.runs.coverage(account)),
        ...days,
      });
    });
  }

  /** Books rows without counting them in any run's totals. */
  async bookUncounted(account: string, actor: Actor, readings: Reading[]): Promise<void> {
    if (readings.length === 0) return;
    await this.write(account, actor, (books) => this.book(books, readings));
  }

  /** Stores findings that change no row, and takes the lock only if there is something to store. */
  async raise(account: string, actor: Actor, inspection: Inspection): Promise<void> {
    if (inspection.findings.length === 0 && !inspection.scope) return;
    await this.write(account, actor, (books) => this.record(books, inspection));
  }

  /** Stores findings, and then runs `statements` in the same transaction. */
  async record(books: OpenBooks, inspection: Inspection, statements: string[] = []): Promise<void> {
    const exceptions = await this.register.statementsFor(books.account, books.actor, inspection);
    await commitAll(books.lease, [...exceptions, ...statements]);
  }

  /** Stores and matches the readings. Booking the same ones again changes nothing. */
  async book(books: OpenBooks, readings: Reading[]): Promise<void> {
    await this.matchAndCommit(books, await this.draftOfReadings(books, readings));
  }

  /**
   * Books batches in order, and calls `afterCommit` for each. One is matched while the database
   * writes the one before, and is committed only if that one was.
   */
  async bookAll(
    books: OpenBooks,
    batches: AsyncIterable<Batch>,
    pass: Pass,
    afterCommit: (batch: Batch) => Promise<void>,
  ): Promise<void> {
    await writeBehind(
      this.matchAll(books, batches, pass),
      async ({ batch, inspection, statements }) => {
        await this.record(books, inspection, statements);
        await afterCommit(batch);
      },
    );
  }

  /** Dates and matches stored rows again, against our current records. */
  async review(books: OpenBooks, rows: { id: string }[]): Promise<void> {
    const draft = await this.draftOf(books, rows);
    for (const row of draft.rows.values()) draft.rows.set(row.id, placed(row, books));
    await this.matchAndCommit(books, draft);
  }

  /**
   * Stores a person's decision on rows, such as a link or a book, and matches them again. `writes`
   * go in the same transaction.
   */
  async amend(
    books: OpenBooks,
    rows: StatementRow[],
    writes: Write[],
    findings: Finding[] = [],
  ): Promise<void> {
    const draft = await this.draftOf(books, rows);
    for (const row of rows) draft.rows.set(row.id, row);
    await this.matchAndCommit(books, { ...draft, findings, writes });
  }

  /** For rows that the provider turns out not to have. Those of a closed month stay. */
  async remove(
    books: OpenBooks,
    rows: StatementRow[],
    findings: Finding[],
    pass?: Pass,
  ): Promise<void> {
    const removed = rows.filter((row) => !isFrozen(row, books));
    await this.matchAndCommit(books, { ...new Draft([]), removed, findings }, pass);
  }

  ofPayments(paymentIds: (string | null)[]): Promise<StatementRow[]> {
    const ids = paymentIds.filter((id) => id !== null);
    if (ids.length === 0) return Promise.resolve([]);
    return this.rows.select('FORCE INDEX (by_payment) WHERE payment_id IN (?)', [ids]);
  }

  byId(account: string, ids: string[]): Promise<StatementRow[]> {
    if (ids.length === 0) return Promise.resolve([]);
    return this.rows.select('FORCE INDEX (PRIMARY) WHERE account = ? AND id IN (?)', [
      account,
      ids,
    ]);
  }

  private async draftOf(
    { account }: OpenBooks,
    rows: { id: string }[],
    unwritten: StatementRow[] = [],
  ): Promise<Draft> {
    const ids = rows.map(({ id }) => id);
    const stored = onceWritten(await this.byId(account, ids), unwritten, 'id', new Set(ids));
    return new Draft(stored, unwritten);
  }

  private async draftOfReadings(
    books: OpenBooks,
    readings: Reading[],
    pass?: Pass,
    unwritten?: StatementRow[],
  ): Promise<Draft> {
    const draft = await this.draftOf(books, readings, unwritten);
    await addReadings(draft, readings, books, this.calendar, pass);
    return draft;
  }

  private async *matchAll(
    books: OpenBooks,
    batches: AsyncIterable<Batch>,
    pass: Pass,
  ): AsyncGenerator<Matched & { batch: Batch }> {
    let unwritten: StatementRow[] = [];
    for await (const batch of batches) {
      const draft = await this.draftOfReadings(books, batch.readings, pass, unwritten);
      const matched = await this.match(books, draft, pass, batch.records);
      unwritten = matched.rows;
      yield { batch, ...matched };
    }
  }

  private async matchAndCommit(books: OpenBooks, draft: Draft, pass?: Pass): Promise<void> {
    const { inspection, statements } = await this.match(books, draft, pass);
    await this.record(books, inspection, statements);
  }

  private async match(
    books: OpenBooks,
    draft: Draft,
    pass?: Pass,
    found?: RecordIndex,
  ): Promise<Matched> {
    const records = await this.addRelatedRows(books.account, draft, found);
    const matches = matchRows([...draft.rows.values()], { ...books, records }).map((match) => {
      const before = draft.known.get(match.row.id);
      const ruled = applyRules(match, books.rules);
      // What a closed month classified stays classified.
      const staysClassified =
        before?.result === 'classified' && isFrozen(before, books) && !before.ruleId;
      return withNamedBook(staysClassified && ruled.row.result === 'difference' ? match : ruled);
    });
    const { personalDataMs = Infinity } = this.settings;
    dropErasedDescriptions(draft, matches, records, books.now.getTime() - personalDataMs);
    return {
      rows: matches.map(({ row }) => row),
      inspection: inspectionOf(draft, matches, pass?.id),
      statements: [
        ...this.statementsFor(books, draft, matches, records, pass),
        ...toStatements(draft.writes),
      ],
    };
  }

  /** Finds each row's payment, and brings in that payment's other rows. */
  private async addRelatedRows(
    account: string,
    draft: Draft,
    found?: RecordIndex,
  ): Promise<RecordIndex> {
    const rows = [...draft.rows.values()];
    const records = await this.records.find(account, rows, found);
    const paymentIds = new Set(
      [...draft.known.values(), ...draft.removed].map((row) => row.paymentId),
    );
    for (const row of rows) paymentIds.add((row.paymentId = records.paymentIdOf(row)));
    const removed = new Set(draft.removed.map(({ id }) => id));
    const stored = await this.ofPayments([...paymentIds]);
    const group = onceWritten(stored, draft.unwritten, 'paymentId', paymentIds);
    const others = group.filter(({ id }) => !draft.rows.has(id) && !removed.has(id));
    for (const row of others) {
      draft.known.set(row.id, row);
      draft.rows.set(row.id, row);
    }
    return this.records.find(account, others, records);
  }

  private statementsFor(
    books: OpenBooks,
    draft: Draft,
    matches: MatchResult[],
    records: RecordIndex,
    pass?: Pass,
  ): string[] {
    const { account } = books;
    const changes = new BookChanges(books.openDay);
    const changed: StatementRow[] = [];
    const onlySeen: string[] = [];
    const refigured = [...draft.removed];
    for (const { row } of matches) {
      const before = draft.known.get(row.id);
      if (pass && before?.seenIn === pass.id) pass.count(before, -1);
      if (pass && row.seenIn === pass.id) pass.count(row, 1);
      if (before && isDeepStrictEqual({ ...before, seenIn: row.seenIn }, row)) {
        if (before.seenIn !== row.seenIn) onlySeen.push(row.id);
        continue;
      }
      if (before) changes.add(before, -1);
      if (before && !sameFigures(before, row)) refigured.push(before);
      changes.add(row, 1);
      changed.push(row);
    }
    for (const row of draft.removed) changes.add(row, -1);

    const forRows = (action: string, ids: string[]): string[] =>
      ids.length > 0 ? [action + format(' WHERE account = ? AND id IN (?)', [account, ids])] : [];
    const payoutIds = refigured.flatMap(({ fromApi, payoutId }) => (fromApi && payoutId) || []);
    const removedIds = draft.removed.map(({ id }) => id);
    const postings = changes
      .transfers()
      .map(({ day, ...transfer }) =>
        this.ledger.transfer({ ...transfer, account, postedAt: this.calendar.startOf(day) }),
      );
    return [
      ...toReplacements(this.rows.insertAll(changed)),
      ...sourceStatements(rowsNeedingSources(matches, records)),
      ...forRows(format('UPDATE statement_rows SET seen_in = ?', [pass?.id]), onlySeen),
      ...forRows('DELETE FROM statement_rows', removedIds),
      ...changes.statements(),
      ...resetTieOuts(account, payoutIds),
      ...toStatements(postings),
    ];
  }
}
