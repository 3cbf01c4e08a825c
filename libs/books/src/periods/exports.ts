import { Injectable } from '@nestjs/common';
import { toCsv } from '#core';
import { providerOf } from '#providers';
import { type Cell, csvFile, money } from '../downloads/csv.js';
import { type ReadRow, RunRows } from '../runs/run-rows.js';
import { bookOf } from '../rows/day-totals.js';
import { customerMoneyOf, type ShownRow } from '../rows/row.dto.js';
import type { Reading } from '../rows/row.entity.js';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { type Days, daysOf, isoTimesIn, monthOf } from '../calendar/calendar.js';
import { PayoutQueries } from '../payouts/payout.queries.js';
import { changeIn } from '../runs/run-row.dto.js';
import { RunQueries } from '../runs/run.queries.js';
import { isComplete, type Run } from '../store/run.entity.js';
import { ClosedPeriods } from '../store/closed-periods.js';
import { PeriodsService } from './periods.service.js';
import { RowQueries } from '../bookkeeping/row.queries.js';

const ROW_COLUMNS = `booked_on created balance_transaction_id category currency gross fee net
  exchange_difference customer_amount customer_currency result payment_id reference record_id
  source_id payout_id description book changed_since provider`.split(/\s+/);

const JOURNAL_COLUMNS = ['date', 'entry', 'book', 'currency', 'debit', 'credit', 'memo'];

// A whole page's text would live long enough for the garbage collector to copy it.
const CHUNK_LINES = 200;

/** Which rows to export. */
export type RowScope =
  { account: string; days: Days } | { runId: string } | { account: string; payoutId: string };

/** A line of an export. A run's line has the figures that the run read, even if the books lack the row. */
type Line = { reading: Reading; row: ShownRow | undefined } | { reading?: never; row: ShownRow };

@Injectable()
export class Exports {
  constructor(
    private readonly calendar: BusinessCalendar,
    private readonly rowQueries: RowQueries,
    private readonly closed: ClosedPeriods,
    private readonly periods: PeriodsService,
    private readonly runs: RunQueries,
    private readonly runRows: RunRows,
    private readonly payouts: PayoutQueries,
  ) {}

  /** Refuses an unknown run or payout at once; the rest is read a page at a time as it is sent. */
  async rows(scope: RowScope): Promise<AsyncIterable<string>> {
    if ('days' in scope) {
      const zones = await this.closed.zones(scope.account);
      const pages = this.rowQueries.ofDays(scope.account, scope.days);
      return this.rowLines(scope.account, asLines(pages), zones);
    }
    if ('runId' in scope) {
      const run = await this.runs.withRows(scope.runId);
      return this.rowLines(run.account, this.ofRun(run));
    }
    const account = await this.payouts.accountOf(scope.payoutId, scope.account);
    return this.rowLines(account, asLines(this.rowQueries.allOfPayout(account, scope.payoutId)));
  }

  async journal(account: string, month: string): Promise<string> {
    const { journal } = await this.periods.get(account, month);
    const lines = journal.flatMap(({ currency, memo, debit, credit, amount }, index) => {
      const entry = [daysOf(month).to, String(index + 1)];
      return [
        [...entry, debit, currency, money(amount, currency), null, memo],
        [...entry, credit, currency, null, money(amount, currency), memo],
      ];
    });
    return csvFile(JOURNAL_COLUMNS, lines);
  }

  /** Each row once, as the run counted it. */
  private async *ofRun(run: Run): AsyncGenerator<Line[]> {
    const mayRepeat = repeatTest(run);
    const seen = new Set<string>();
    const isFirst = ({ reading: { id } }: ReadRow): boolean => {
      if (seen.has(id)) return false;
      if (mayRepeat(id)) seen.add(id);
      return true;
    };
    for await (const lines of this.runRows.all(run.id, run.account)) yield lines.filter(isFirst);
  }

  /** With the closed months' `zones`, such a month gives the same file after a change of zone. */
  private async *rowLines(
    account: string,
    pages: AsyncIterable<Line[]>,
    zones = new Map<string, string>(),
  ): AsyncGenerator<string> {
    yield csvFile(ROW_COLUMNS);
    const provider = providerOf(account).id;
    const inOwnZone = isoTimesIn(this.calendar.zone);
    const byMonth = new Map([...zones].map(([month, zone]) => [month, isoTimesIn(zone)]));
    const toCells = (line: Line): Cell[] =>
      cellsOf(line, byMonth.get(monthOf(line.row?.bookedOn ?? '')) ?? inOwnZone, provider);
    for await (const lines of pages) {
      for (let start = 0; start < lines.length; start += CHUNK_LINES)
        yield toCsv(lines.slice(start, start + CHUNK_LINES).map(toCells));
    }
  }
}

/** Which rows a run may have read twice. Only their ids have to be kept in memory. */
function repeatTest(run: Run): (id: string) => boolean {
  if (!isComplete(run) || !run.findings?.repeatedIds) return () => true;
  const repeated = new Set(run.findings.repeatedIds);
  return (id) => repeated.has(id);
}

async function* asLines(pages: AsyncIterable<ShownRow[]>): AsyncGenerator<Line[]> {
  for await (const rows of pages) yield rows.map((row) => ({ row }));
}

function cellsOf(
  { reading, row }: Line,
  isoTime: (timeMs: number) => string,
  provider: string,
): Cell[] {
  const { id, category, currency, gross, fee } = reading ?? row;
  const customer = row && customerMoneyOf(row);
  return [
    row?.bookedOn,
    isoTime(reading ? reading.createdMs : row.createdAt.getTime()),
    id,
    row?.category ?? category,
    currency,
    money(gross, currency),
    money(fee, currency),
    money(fee === null ? null : gross - fee, currency),
    money(row?.exchangeDifference, currency),
    money(customer?.amount, customer?.currency),
    customer?.currency,
    row?.result,
    row?.paymentId,
    row?.reference,
    row?.recordId,
    row?.sourceId,
    row?.payoutId,
    row?.description,
    row && bookOf(row),
    reading && changeIn(reading, row),
    provider,
  ];
}
