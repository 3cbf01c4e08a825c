import { Injectable } from '@nestjs/common';
import { Clock, CodedError, type Page } from '#core';
import { formatMoney } from '#providers';
import { toStatements } from '#db';
import { currenciesOf } from '../balance/amounts.js';
import { BookBalances } from '../balance/book-balances.js';
import { Bookkeeper } from '../bookkeeping/bookkeeper.js';
import { DayTotals } from '../rows/day-totals.js';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { addMonths, daysOf, monthOf } from '../calendar/calendar.js';
import type { AccountPage } from '../sql/account-page.js';
import { PayoutQueries } from '../payouts/payout.queries.js';
import { commitAll } from '../sql/statements.js';
import { Verdicts } from '../verdicts/verdicts.js';
import { CloseBlockers } from './close-blockers.js';
import { ClosedPeriods } from '../store/closed-periods.js';
import { chainHash, figuresHash } from './hashes.js';
import { PeriodExceptions } from './period-exceptions.js';
import type { ClosedPeriod, OpeningSource } from '../store/period.entity.js';
import { journalOf, rollForward, type Snapshot } from '../store/snapshot.js';
import { type Figures, type PeriodDto, toPeriodDto } from './period.dto.js';

export interface Closing {
  account: string;
  month: string;
  person: string;
  /** What the person takes the month to open with, by currency. The close is refused if it is not so. */
  openingBalances?: Record<string, number>;
  /** Of the month as the person saw it. */
  sha256?: string;
}

/** Month end: the roll-forward of the provider's balance, and closing it. */
@Injectable()
export class PeriodsService {
  constructor(
    private readonly calendar: BusinessCalendar,
    private readonly blockers: CloseBlockers,
    private readonly verdicts: Verdicts,
    private readonly balances: BookBalances,
    private readonly closed: ClosedPeriods,
    private readonly dayTotals: DayTotals,
    private readonly payouts: PayoutQueries,
    private readonly exceptions: PeriodExceptions,
    private readonly bookkeeper: Bookkeeper,
    private readonly clock: Clock,
  ) {}

  get currentMonth(): string {
    return monthOf(this.calendar.dayOf(this.clock.now()));
  }

  async get(account: string, month: string): Promise<PeriodDto> {
    return this.view(
      (await this.closed.get(account, month)) ?? (await this.figures(account, month)),
    );
  }

  /** Newest first, back to the first month that was closed, or else the first that has a row. */
  async list({ account, limit, starting_after }: AccountPage): Promise<Page<PeriodDto>> {
    const firstClosed = (await this.closed.months(account))[0]?.month;
    const first =
      firstClosed ?? monthOf((await this.dayTotals.firstDay(account)) ?? this.currentMonth);
    const data: PeriodDto[] = [];
    let month = starting_after ? addMonths(starting_after, -1) : this.currentMonth;
    for (; month >= first && data.length < limit; month = addMonths(month, -1)) {
      data.push(await this.get(account, month));
    }
    return { data, has_more: month >= first };
  }

  /** Closing a closed month again gives it as it was closed, unless that asks for something else. */
  close(closing: Closing): Promise<PeriodDto> {
    const { account, month, person, sha256: seen } = closing;
    return this.bookkeeper.write(account, { person }, async ({ queryRunner, now }) => {
      const before = await this.closed.get(account, month);
      if (before) {
        requireRepeat(closing, before);
        return this.view(before);
      }
      const blockers = await this.blockers.of(account, month);
      if (blockers.length > 0)
        throw new CodedError('period_not_closable', blockers.join(' '), { blockers });
      const figures = await this.figures(account, month);
      const sha256 = figuresHash(figures.snapshot);
      if (seen !== undefined && seen !== sha256) {
        const detail = `The figures of ${month} have changed since they were read. Nothing was closed.`;
        throw new CodedError('changed_since_seen', detail);
      }
      const wrong = otherOpenings(closing, figures.snapshot);
      if (wrong.length > 0)
        throw new CodedError('period_not_closable', wrong.join(' '), { blockers: wrong });
      const previous = await this.closed.get(account, addMonths(month, -1));
      const link = {
        ...figures,
        sha256,
        previousChainSha256: previous?.chainSha256 ?? null,
        closedBy: person,
        closedAt: now,
      };
      const period = { ...link, chainSha256: chainHash(link) };
      await commitAll(queryRunner, toStatements([this.closed.table.insert(period)]));
      return this.view(period);
    });
  }

  private async figures(account: string, month: string): Promise<Figures> {
    const days = daysOf(month);
    const [openingSource, openings] = await this.openings(account, month);
    const totals = await this.dayTotals.of(account, days);
    const inTransit = (
      await this.payouts.inTransit(account, this.calendar.endOf(days.to), days.to)
    ).map(({ id, currency, amount, arrivalOn }) => ({
      id,
      currency,
      amount,
      arrival_on: arrivalOn,
    }));
    const snapshot = {
      timezone: this.calendar.zone,
      balances: rollForward(openings, totals, inTransit),
      in_transit: inTransit,
      journal: journalOf(totals),
      open_exceptions: await this.exceptions.openThrough(account, days.to),
    };
    return { account, month, openingSource, snapshot };
  }

  private async openings(
    account: string,
    month: string,
  ): Promise<[OpeningSource, Map<string, number>]> {
    const last = (await this.closed.months(account)).findLast((closed) => closed.month < month);
    const previous = last && (await this.closed.get(account, last.month));
    const atProvider = !previous && (await this.balances.startOf(account, `${month}-01`));
    if (atProvider) return ['provider', atProvider];
    const since = previous ? `${addMonths(previous.month, 1)}-01` : '';
    const openings = await this.dayTotals.net(account, since, `${month}-01`);
    for (const { currency, closing } of previous?.snapshot.balances ?? []) {
      openings.set(currency, closing + (openings.get(currency) ?? 0));
    }
    return [previous ? 'previous_month' : 'known_rows', openings];
  }

  private async view(period: Figures & Partial<ClosedPeriod>): Promise<PeriodDto> {
    const { account, month, closedAt } = period;
    const verdict = await this.verdicts.ofMonth(account, month, closedAt !== undefined);
    return toPeriodDto(period, verdict, closedAt ? [] : await this.blockers.of(account, month));
  }
}

function requireRepeat(closing: Closing, closed: ClosedPeriod): void {
  const refusal = (what: string): CodedError =>
    new CodedError(
      'changed_since_seen',
      `${closed.closedBy} has already closed ${closed.month}, with other ${what}. Nothing was changed.`,
    );
  if (otherOpenings(closing, closed.snapshot).length > 0) throw refusal('opening balances');
  if (closing.sha256 !== undefined && closing.sha256 !== closed.sha256) throw refusal('figures');
}

/** A sentence for each currency in which the person's opening is not the month's. */
function otherOpenings({ month, openingBalances }: Closing, { balances }: Snapshot): string[] {
  if (!openingBalances) return [];
  const entered = new Map(Object.entries(openingBalances));
  const actual = new Map(balances.map(({ currency, opening }) => [currency, opening]));
  return currenciesOf(entered, actual).flatMap((currency) => {
    const [given = 0, opening = 0] = [entered.get(currency), actual.get(currency)];
    if (given === opening) return [];
    return `${month} opens with ${formatMoney(opening, currency)}, not ${formatMoney(given, currency)}.`;
  });
}
