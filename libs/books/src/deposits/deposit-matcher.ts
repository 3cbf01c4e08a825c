import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { format, type ResultSetHeader } from 'mysql2';
import { Database, type Table, toStatements } from '#db';
import { accountsOf, sharedWith } from '../bank/bank-account.entity.js';
import { addWeekdays } from '../bank/bank-days.js';
import { BankLine, DepositChoice, firstLineIdOn } from '../bank/bank-line.entity.js';
import { type Bank, BankStore } from '../bank/bank.store.js';
import { Bookkeeper } from '../bookkeeping/bookkeeper.js';
import type { OpenBooks } from '../bookkeeping/open-books.js';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { type Actor, ExceptionRegister, subjectOf } from '../exceptions/exception.register.js';
import { BANK_KINDS } from '../matching/causes.js';
import type { Finding } from '../matching/finding.js';
import { toReplacements } from '../sql/statements.js';
import { atBankOf, Payout } from '../store/payout.entity.js';
import { RunStore } from '../store/run.store.js';
import { expected, type ExpectedPayout } from './expected-payout.js';
import { LineOutcomes } from './line-outcomes.js';
import { type LinePage, LineReader } from './line-reader.js';
import type { Line } from './line.js';
import { type IsRead, Pairing } from './pairing.js';
import { PayoutOutcomes, SETTLED_BY_ACCEPTANCE } from './payout-outcomes.js';

/** A payout is made up to this long before it arrives. */
const TRANSIT_WEEKDAYS = 3;
const CHUNK_ROWS = 200;

/** Commits findings with the statements that go with them. */
type Commit = (findings: Finding[], statements: string[]) => Promise<void>;

/**
 * Matches an account's payouts to its bank lines. It works everything out afresh from payouts,
 * statements and choices, and writes what differs, so it can be run at any time and in any order.
 */
@Injectable()
export class DepositMatcher {
  private readonly payouts: Table<Payout>;
  private readonly lines: Table<BankLine>;

  constructor(
    private readonly database: Database,
    private readonly banks: BankStore,
    private readonly bookkeeper: Bookkeeper,
    private readonly register: ExceptionRegister,
    private readonly runs: RunStore,
    private readonly calendar: BusinessCalendar,
  ) {
    this.payouts = database.table(Payout);
    this.lines = database.table(BankLine);
  }

  /** After an account's payouts have been read. It does nothing for one that has no statements. */
  async afterReading(account: string, actor: Actor, finishingRunId?: string): Promise<void> {
    const accounts = accountsOf(sharedWith(await this.banks.all(), account));
    if (accounts.length === 0 && (await this.hasLeftovers(account))) accounts.push(account);
    for (const one of accounts) {
      const own = one === account ? actor : {};
      await this.bookkeeper.write(one, own, (books) => this.match(books, finishingRunId));
    }
  }

  /** After a change to the statements, bank accounts or choices of these accounts. */
  async afterChange(accounts: string[]): Promise<void> {
    const banks = await this.banks.all();
    const sharing = accountsOf(accounts.flatMap((account) => sharedWith(banks, account)));
    for (const account of new Set([...accounts, ...sharing]))
      await this.bookkeeper.write(account, {}, (books) => this.match(books));
  }

  /** `finishingRunId` is a run that has read all of its days. */
  async match(books: OpenBooks, finishingRunId?: string): Promise<void> {
    const { account } = books;
    const banks = await this.banks.withStatements(sharedWith(await this.banks.all(), account));
    const accounts = accountsOf([...banks, { accounts: [account] }]);
    const payouts = await this.payoutsOf(accounts, banks);
    const readers = banks.map((bank) => new LineReader(this.database, bank, payouts));
    const isRead = await this.readDays(accounts, finishingRunId);
    const pairing = await this.pair(accounts, payouts, readers, isRead);
    const accepted = await this.register.exceptions.select(
      "WHERE account = ? AND status = 'accepted' AND cause IN (?)",
      [account, SETTLED_BY_ACCEPTANCE],
    );
    const ofLines = new LineOutcomes(account, pairing, this.calendar, isRead);
    const ofPayouts = new PayoutOutcomes(banks, pairing, accepted, this.calendar);

    const found = new Set<string>();
    const commit: Commit = (findings, statements) => {
      for (const finding of findings) found.add(subjectOf(finding));
      return this.bookkeeper.record(books, { findings, isOfRun: () => false }, statements);
    };
    const own = readers.filter(({ bank }) => bank.accounts.includes(account));
    for (const reader of own) {
      for await (const page of reader.pages())
        await this.saveLines(account, reader.bank, page, ofLines, commit);
    }
    await this.dropOtherLines(
      books,
      own.map(({ bank }) => bank.id),
    );
    const ownPayouts = payouts.filter((payout) => payout.account === account);
    for (let start = 0; start < ownPayouts.length; start += CHUNK_ROWS)
      await this.savePayouts(ownPayouts.slice(start, start + CHUNK_ROWS), ofPayouts, commit);
    for await (const live of this.register.live(
      account,
      format('kind IN (?)', [[...BANK_KINDS]]),
    )) {
      const ids = live.filter(({ subject }) => !found.has(subject)).map(({ id }) => id);
      await this.bookkeeper.record(books, { findings: [], scope: { column: 'id', ids } });
    }
  }

  /** A chunk at a time: a cluster holds each transaction in memory, and limits its size. */
  private async dropOtherLines({ account, lease }: OpenBooks, bankIds: string[]): Promise<void> {
    const sql = `DELETE FROM bank_lines WHERE account = ? AND bank_account_id NOT IN (?) LIMIT ${CHUNK_ROWS}`;
    for (;;) {
      const { affectedRows } = await lease.transaction((transaction) =>
        transaction.query<ResultSetHeader>(sql, [account, ['', ...bankIds]]),
      );
      if (affectedRows < CHUNK_ROWS) return;
    }
  }

  /** From a process that died between removing an account's last statement and matching again. */
  private async hasLeftovers(account: string): Promise<boolean> {
    const found = await this.database.query(
      `(SELECT 1 FROM bank_lines WHERE account = ? LIMIT 1)
       UNION ALL (SELECT 1 FROM payouts WHERE account = ? AND bank_status IS NOT NULL LIMIT 1)`,
      [account, account],
    );
    return found.length > 0;
  }

  /** Those in a currency that has statements, and those that still show what statements once did. */
  private async payoutsOf(accounts: string[], banks: Bank[]): Promise<ExpectedPayout[]> {
    const select = this.payouts.selecting([
      ...(['id', 'account', 'amount', 'currency', 'status', 'tieOut', 'arrivalOn'] as const),
      ...(['createdAt', 'returnedAt', 'traceId', 'descriptor', 'destination'] as const),
      ...(['bankStatus', 'deposit', 'absentThrough', 'isOutstanding'] as const),
    ]);
    const payouts = await select(
      `WHERE account IN (?) AND amount <> 0
       AND (currency IN (?) OR COALESCE(bank_status, deposit, absent_through) IS NOT NULL)
       ORDER BY created_at, id`,
      [accounts, ['', ...banks.map(({ currency }) => currency)]],
    );
    return payouts.map(expected);
  }

  /** Holds only the lines that may be some payout's, however many others name the provider. */
  private async pair(
    accounts: string[],
    payouts: ExpectedPayout[],
    readers: LineReader[],
    isRead: IsRead,
  ): Promise<Pairing> {
    const collect = async <Item>(itemsOf: (line: Line) => Item | Item[]): Promise<Item[]> => {
      const items: Item[][] = [];
      for (const reader of readers)
        for await (const { lines } of reader.pages()) items.push(lines.flatMap(itemsOf));
      return items.flat();
    };
    const choices = await this.database
      .table(DepositChoice)
      .select('WHERE account IN (?)', [accounts]);
    const chosen = new Set(choices.map(({ lineId }) => lineId));
    const mayPair = ({ id, references, sameSize }: Line): boolean =>
      references.length + sameSize.length > 0 || chosen.has(id);
    const lines = payouts.length > 0 ? await collect((line) => (mayPair(line) ? line : [])) : [];
    const pairing = new Pairing(payouts, lines, choices, isRead);
    const unexplained = pairing.unexplained();
    if (unexplained.length > 0)
      pairing.takeShort(await collect((line) => pairing.shortfalls(unexplained, line)));
    return pairing;
  }

  private async readDays(accounts: string[], finishingRunId?: string): Promise<IsRead> {
    const read = (account: string) => this.runs.coverage(account, finishingRunId);
    const coverages = await Promise.all(accounts.map(read));
    return (account, day) => {
      const final = coverages[accounts.indexOf(account)]?.rangeAt(day);
      return !!final && day < final.until && final.from <= addWeekdays(day, -TRANSIT_WEEKDAYS);
    };
  }

  private async saveLines(
    account: string,
    bank: Bank,
    { from, until, lines }: LinePage,
    outcomes: LineOutcomes,
    commit: Commit,
  ): Promise<void> {
    const stored = await this.lines.select(
      'WHERE account = ? AND id >= ? AND id < ? AND bank_account_id = ?',
      [account, firstLineIdOn(from), firstLineIdOn(until), bank.id],
    );
    const stale = new Map(stored.map((line) => [line.id, { ...line }]));
    const changed: BankLine[] = [];
    const findings: Finding[] = [];
    for (const line of lines) {
      const outcome = outcomes.of(line);
      if (!outcome) continue;
      const { id, statementId, number, day, amount } = line;
      const { result, match, finding } = outcome;
      const row: BankLine = {
        account,
        id,
        bankAccountId: bank.id,
        statementId,
        number,
        day,
        amount,
        currency: bank.currency,
        result,
        payoutId: match?.payout.id ?? null,
        matchedBy: match?.basis ?? null,
      };
      if (!isDeepStrictEqual(stale.get(id), row)) changed.push(row);
      stale.delete(id);
      if (finding) findings.push(finding);
    }
    const removal = 'DELETE FROM bank_lines WHERE account = ? AND id IN (?)';
    await commit(findings, [
      ...toReplacements(changed.map((row) => this.lines.insert(row))),
      ...(stale.size > 0 ? [format(removal, [account, [...stale.keys()]])] : []),
    ]);
  }

  private savePayouts(
    payouts: ExpectedPayout[],
    outcomes: PayoutOutcomes,
    commit: Commit,
  ): Promise<void> {
    const findings: Finding[] = [];
    const updates = payouts.flatMap((payout) => {
      const { id, account } = payout;
      const { finding, ...atBank } = outcomes.of(payout);
      if (finding) findings.push(finding);
      const isSame = isDeepStrictEqual(atBank, atBankOf(payout));
      return isSame ? [] : this.payouts.update(id, atBank, { account });
    });
    return commit(findings, toStatements(updates));
  }
}
