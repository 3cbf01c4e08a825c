import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Database } from '#db';
import { isPayoutCategory } from '../rows/categories.js';
import { DayTotals } from '../rows/day-totals.js';
import { SCAN_DEADLINE_MS } from '../sql/statements.js';
import { type CategoryTotal, sumByKey } from '../rows/totals.js';
import { addMonths, daysOf } from '../calendar/calendar.js';
import { ClosedPeriods, type PeriodHeader } from '../store/closed-periods.js';
import { chainHash, figuresHash } from './hashes.js';
import { journalOf, type RollForward, rollForward, type Snapshot } from '../store/snapshot.js';

export interface Fault {
  /** Null if it cannot be put down to one month. */
  month: string | null;
  detail: string;
}

export interface Verification {
  account: string;
  months: { id: string; sha256: string; chain_sha256: string }[];
  /** The latest month's, which covers all earlier ones. */
  chain_sha256: string | null;
  faults: Fault[];
}

/** Amounts and counts by their names, such as `usd charge fee`. */
type Sums = Map<string, number>;
const SUMMED = ['rows', 'gross', 'fee'] as const;

/** A closed month's adjustment can turn out to be a dispute's. The move is booked in a later month. */
const MOVABLE_CATEGORIES = ['dispute', 'dispute_reversal', 'other_adjustment'];

/** Checks that nothing of a closed month has changed in the database. It only reads. */
@Injectable()
export class PeriodVerifier {
  constructor(
    private readonly database: Database,
    private readonly closed: ClosedPeriods,
    private readonly dayTotals: DayTotals,
  ) {}

  /** Those that have a closed month. */
  async accounts(): Promise<string[]> {
    const sql = 'SELECT DISTINCT account FROM closed_periods ORDER BY account';
    return (await this.database.query<{ account: string }>(sql)).map(({ account }) => account);
  }

  async verify(account: string): Promise<Verification> {
    const headers = await this.closed.headers(account);
    const faults: Fault[] = [];
    for (const [place, header] of headers.entries()) {
      faults.push(...linkFaults(header, headers[place - 1]));
      for (const detail of await this.changesTo(header))
        faults.push({ month: header.month, detail });
    }
    if (headers.length > 0) faults.push(...(await this.unbookedMoves(account)));
    return {
      account,
      months: headers.map(({ month, sha256, chainSha256 }) => ({
        id: month,
        sha256,
        chain_sha256: chainSha256,
      })),
      chain_sha256: headers.at(-1)?.chainSha256 ?? null,
      faults,
    };
  }

  private async changesTo(header: PeriodHeader): Promise<string[]> {
    const { account, month } = header;
    if (chainHash(header) !== header.chainSha256) {
      return [
        'Its chain hash does not match its SHA-256, its opening source, or who closed it and when.',
      ];
    }
    const snapshot = await this.closed.get(account, month).then(
      (period) => period?.snapshot,
      (error: unknown) => {
        if (!(error instanceof SyntaxError)) throw error;
      },
    );
    if (!snapshot || figuresHash(snapshot) !== header.sha256) {
      return ['Its frozen figures do not match their SHA-256.'];
    }
    const inDays = await this.changedDays(header, snapshot);
    return [...inDays, ...(await this.changedRows(header, snapshot))];
  }

  private async changedDays({ account, month }: PeriodHeader, frozen: Snapshot): Promise<string[]> {
    const totals = await this.dayTotals.of(account, daysOf(month));
    const stored = rollForward(new Map(), totals, []);
    const changes = differences('day totals', sumsOf(stored), sumsOf(frozen.balances));
    if (changes.length > 0 || isDeepStrictEqual(journalOf(totals), frozen.journal)) return changes;
    return ['Its day totals no longer give its frozen journal.'];
  }

  /** Only their money is fixed: a row's result, book and exchange difference can change later. */
  private async changedRows({ account, month }: PeriodHeader, frozen: Snapshot): Promise<string[]> {
    const { from, to } = daysOf(month);
    const totals = await this.database.query<CategoryTotal>(
      `SELECT currency, category, COUNT(*) \`rows\`, SUM(gross) gross, SUM(fee) fee,
         SUM(gross - fee) net
       FROM statement_rows WHERE account = ? AND booked_on BETWEEN ? AND ?
       GROUP BY currency, category`,
      [account, from, to],
      SCAN_DEADLINE_MS,
    );
    const stored = totals.map(({ currency, ...total }) =>
      isPayoutCategory(total.category)
        ? { currency, activity: [], payouts: -total.net }
        : { currency, activity: [{ currency, ...total }], payouts: 0 },
    );
    const pooled = (category: string): string =>
      MOVABLE_CATEGORIES.includes(category) ? 'disputes and adjustments' : category;
    return differences('rows', sumsOf(stored, pooled), sumsOf(frozen.balances, pooled));
  }

  /** Over all months together, each movable category's rows do add up to its day totals. */
  private async unbookedMoves(account: string): Promise<Fault[]> {
    const scope = [account, MOVABLE_CATEGORIES];
    // One statement, so that a run cannot commit between the two sides.
    const unequal = await this.database.query<{ currency: string; category: string }>(
      `SELECT currency, category FROM (
         SELECT currency, category, 1 n, gross, fee FROM statement_rows
         WHERE account = ? AND category IN (?) AND booked_on IS NOT NULL
         UNION ALL SELECT currency, category, -row_count, -gross, -fee FROM statement_days
         WHERE account = ? AND category IN (?)) sides
       GROUP BY currency, category HAVING SUM(n) <> 0 OR SUM(gross) <> 0 OR SUM(fee) <> 0
       ORDER BY currency, category`,
      [...scope, ...scope],
      SCAN_DEADLINE_MS,
    );
    return unequal.map(({ currency, category }) => ({
      month: null,
      detail: `The ${currency} ${category} rows do not add up to their day totals.`,
    }));
  }
}

function linkFaults(
  { month, previousChainSha256 }: PeriodHeader,
  previous: PeriodHeader | undefined,
): Fault[] {
  const monthBefore = addMonths(month, -1);
  if (!previous && previousChainSha256 === null) return [];
  if (previous?.month !== monthBefore) {
    return [{ month: monthBefore, detail: `It was closed before ${month}, and is missing.` }];
  }
  if (previous.chainSha256 === previousChainSha256) return [];
  return [{ month, detail: `It was chained to another ${monthBefore} than the one stored.` }];
}

function sumsOf(
  balances: Pick<RollForward, 'currency' | 'activity' | 'payouts'>[],
  nameOf = (category: string): string => category,
): Sums {
  return sumByKey(
    balances.flatMap(({ currency, activity, payouts }) => [
      [`${currency} payouts`, payouts] as const,
      ...activity.flatMap((total) =>
        SUMMED.map((sum) => [`${currency} ${nameOf(total.category)} ${sum}`, total[sum]] as const),
      ),
    ]),
  );
}

function differences(source: string, stored: Sums, frozen: Sums): string[] {
  return [...new Set([...frozen.keys(), ...stored.keys()])].flatMap((name) => {
    const [is, was] = [stored.get(name) ?? 0, frozen.get(name) ?? 0];
    return is === was ? [] : `Its ${source} give ${is} for ${name}, and ${was} was frozen.`;
  });
}
