import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { format } from 'mysql2';
import { Clock } from '#core';
import { Database, type Table, toStatements } from '#db';
import { Ledger } from '#ledger';
import { AccountStart } from '#payments';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import {
  ExceptionRegister,
  type Inspection,
  type Occasion,
} from '../exceptions/exception.register.js';
import { contradiction, type Finding } from '../matching/finding.js';
import { untying } from '../store/payout.entity.js';
import { ClosedPeriods, type OpenDays } from '../store/closed-periods.js';
import { CategoryRules } from '../rules/category-rules.js';
import type { CategoryRule } from '../rules/rule.entity.js';
import { type Coverage, Coverages } from '../store/coverage.js';
import { judgeAccountRow } from '../rules/account-rows.js';
import { BooksLock, overwriting, PATIENCE_MS, type Pen } from '../sql/books-lock.js';
import { BookChanges } from '../rows/day-totals.js';
import { type Draft, draftOf, inspectionOf } from './draft.js';
import { judge, type Judgement } from '../matching/matching.js';
import { withNamedBook } from '../matching/named-books.js';
import { OurRecords, type RecordIndex } from '../matching/our-records.js';
import {
  isFrozen,
  isRevised,
  merged,
  newRow,
  placed,
  type Placement,
  sameMoney,
} from '../rows/readings.js';
import { isExported, type Reading, StatementRow } from '../rows/row.entity.js';

/** One run's way through its rows. */
export interface Pass {
  id: string;
  /** Told of each reading, and whether the pass has had that row already. */
  read(reading: Reading, row: StatementRow, isRepeat: boolean): void;
  /** Told of each judgement on a row that it has read, and of the one that this replaces. */
  count(row: StatementRow, sign: 1 | -1): void;
}

/** An account's books, open for writing. */
export interface OpenBooks extends Placement, OpenDays {
  pen: Pen;
  occasion: Occasion;
  ourStart: Date | null;
  rules: CategoryRule[];
  /** Read on first use. */
  coverage: () => Promise<Coverage>;
}

/** The only writer of Stripe's rows. A row, its day's totals, its postings and its exception commit together. */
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
    private readonly coverages: Coverages,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {
    this.rows = database.table(StatementRow);
  }

  /** Runs `work` as the only writer of the account's books. It must not call Stripe. */
  write<Result>(
    account: string,
    occasion: Occasion,
    work: (books: OpenBooks) => Promise<Result>,
  ): Promise<Result> {
    const patienceMs = occasion.person === undefined ? Infinity : PATIENCE_MS;
    return this.lock.hold(account, patienceMs, async (pen) =>
      work(await this.open(account, pen, occasion)),
    );
  }

  /** Takes in rows that a run has not set out to count. */
  async bookAside(account: string, occasion: Occasion, readings: Reading[]): Promise<void> {
    if (readings.length === 0) return;
    await this.write(account, occasion, (books) => this.book(books, readings));
  }

  /** Records what was found without a row of Stripe's to go by. */
  async record(books: OpenBooks, look: Inspection): Promise<void> {
    await books.pen.commit(await this.register.statementsFor(books.account, books.occasion, look));
  }

  /** Takes in what a source says. Saying it again changes nothing. */
  async book(
    books: OpenBooks,
    readings: Reading[],
    pass?: Pass,
    found?: RecordIndex,
  ): Promise<void> {
    const draft = draftOf(
      await this.byId(
        books.account,
        readings.map(({ id }) => id),
      ),
    );
    for (const reading of readings) {
      const before = draft.rows.get(reading.id);
      const isRepeat = pass !== undefined && before?.seenIn === pass.id;
      const row = !before
        ? newRow(reading, books)
        : isRepeat
          ? before
          : merged(before, reading, books);
      // A payments export has no last word on a fee, and the API may correct anything that is open.
      const agrees =
        !before ||
        isExported(before) ||
        sameMoney(reading.origin === 'api' ? row : before, reading);
      if (!agrees || !isRepeat) {
        draft.read.set(row.id, agrees ? undefined : contradiction(before, reading, row));
      }
      if (reading.origin === 'api' && agrees && !isRepeat) {
        const read = before ? newRow(reading, books) : row;
        const isNews = before?.fromApi
          ? isRevised(placed(before, books), read)
          : (await books.coverage()).isFinal(this.calendar.dayOf(read.createdAt));
        if (isNews) draft.revised.set(row.id, read);
      }
      if (pass) row.seenIn = pass.id;
      pass?.read(reading, row, isRepeat);
      draft.rows.set(row.id, row);
    }
    await this.settle(books, draft, pass, found);
  }

  /** Places and judges stored rows afresh, against our records as they now stand. */
  async review(books: OpenBooks, ids: string[]): Promise<void> {
    const draft = draftOf(await this.byId(books.account, ids));
    for (const row of draft.rows.values()) draft.rows.set(row.id, placed(row, books));
    await this.settle(books, draft);
  }

  /** Stores a person's decision on rows, such as a link or a book, and judges them again. */
  async amend(books: OpenBooks, rows: StatementRow[], findings: Finding[] = []): Promise<void> {
    const ids = rows.map(({ id }) => id);
    const draft = draftOf(await this.byId(books.account, ids));
    for (const row of rows) draft.rows.set(row.id, row);
    await this.settle(books, { ...draft, findings });
  }

  /** For rows that Stripe turns out not to have. Those of a closed month stay. */
  async remove(
    books: OpenBooks,
    rows: StatementRow[],
    findings: Finding[],
    pass?: Pass,
  ): Promise<void> {
    const removed = rows.filter((row) => !isFrozen(row, books));
    await this.settle(books, { ...draftOf([]), removed, findings }, pass);
  }

  ofPayments(paymentIds: (string | null)[]): Promise<StatementRow[]> {
    const ids = paymentIds.filter((id) => id !== null);
    if (ids.length === 0) return Promise.resolve([]);
    return this.rows.select('FORCE INDEX (by_payment) WHERE payment_id IN (?)', [ids]);
  }

  byId(account: string, ids: string[]): Promise<StatementRow[]> {
    if (ids.length === 0) return Promise.resolve([]);
    return this.rows.select('WHERE account = ? AND id IN (?)', [account, ids]);
  }

  private async open(account: string, pen: Pen, occasion: Occasion): Promise<OpenBooks> {
    await this.calendar.pin();
    const days = await this.periods.openDays(account);
    let coverage: Promise<Coverage> | undefined;
    return {
      pen,
      account,
      occasion,
      now: this.clock.now(),
      ourStart: await this.accountStart.of(account),
      rules: await this.rules.of(account),
      coverage: () => (coverage ??= this.coverages.of(account)),
      ...days,
      isClosed: (day) => days.openDay(day) !== day,
    };
  }

  private async settle(
    books: OpenBooks,
    draft: Draft,
    pass?: Pass,
    found?: RecordIndex,
  ): Promise<void> {
    const records = await this.addFamilies(books.account, draft, found);
    const judgements = judge([...draft.rows.values()], { ...books, records }).map((judgement) => {
      const before = draft.known.get(judgement.row.id);
      const judged = judgeAccountRow(judgement, books.rules);
      // What a closed month classified stays classified.
      const isSettled =
        before?.result === 'classified' && isFrozen(before, books) && !before.ruleId;
      return withNamedBook(isSettled && judged.row.result === 'difference' ? judgement : judged);
    });
    const exceptions = await this.register.statementsFor(
      books.account,
      books.occasion,
      inspectionOf(draft, judgements, pass?.id),
    );
    await books.pen.commit([...this.statementsFor(books, draft, judgements, pass), ...exceptions]);
  }

  /** Finds each row's payment, and brings in that payment's other rows. */
  private async addFamilies(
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
    const family = await this.ofPayments([...paymentIds]);
    const others = family.filter(({ id }) => !draft.rows.has(id) && !removed.has(id));
    for (const row of others) {
      draft.known.set(row.id, row);
      draft.rows.set(row.id, row);
    }
    return this.records.find(account, others, records);
  }

  private statementsFor(
    books: OpenBooks,
    draft: Draft,
    judgements: Judgement[],
    pass?: Pass,
  ): string[] {
    const { account } = books;
    const changes = new BookChanges(books.openDay);
    const changed: StatementRow[] = [];
    const onlySeen: string[] = [];
    const refigured = [...draft.removed];
    for (const { row } of judgements) {
      const before = draft.known.get(row.id);
      if (pass && before?.seenIn === pass.id) pass.count(before, -1);
      if (pass && row.seenIn === pass.id) pass.count(row, 1);
      if (before && isDeepStrictEqual({ ...before, seenIn: row.seenIn }, row)) {
        if (before.seenIn !== row.seenIn) onlySeen.push(row.id);
        continue;
      }
      if (before) changes.add(before, -1);
      if (before && hasOtherFigures(before, row)) refigured.push(before);
      changes.add(row, 1);
      changed.push(row);
    }
    for (const row of draft.removed) changes.add(row, -1);

    const forRows = (action: string, ids: string[]): string[] =>
      ids.length > 0 ? [action + format(' WHERE account = ? AND id IN (?)', [account, ids])] : [];
    const postings = changes
      .transfers()
      .map(({ day, ...transfer }) =>
        this.ledger.transfer({ ...transfer, account, postedAt: this.calendar.startOf(day) }),
      );
    return [
      ...overwriting(changed.map((row) => this.rows.insert(row))),
      ...forRows(format('UPDATE statement_rows SET seen_in = ?', [pass?.id]), onlySeen),
      ...forRows(
        'DELETE FROM statement_rows',
        draft.removed.map(({ id }) => id),
      ),
      ...changes.statements(),
      ...untying(refigured.flatMap(({ fromApi, payoutId }) => (fromApi && payoutId) || [])),
      ...toStatements(postings),
    ];
  }
}

function hasOtherFigures(before: StatementRow, after: StatementRow): boolean {
  return !sameMoney(before, after) || before.category !== after.category;
}
