import { Injectable } from '@nestjs/common';
import { Clock } from '#core';
import { formatMoney, providerOf } from '#providers';
import { BooksReview } from '../bookkeeping/books-review.js';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { addMonths, type Days, daysOf, monthOf, nameOf } from '../calendar/calendar.js';
import { ExceptionRegister } from '../exceptions/exception.register.js';
import { type Coverage, Coverages } from '../store/coverage.js';
import { isComplete } from '../store/run.entity.js';
import { ClosedPeriods } from '../store/closed-periods.js';

/** Why an open month cannot be closed, in sentences. */
@Injectable()
export class CloseBlockers {
  constructor(
    private readonly closed: ClosedPeriods,
    private readonly coverages: Coverages,
    private readonly register: ExceptionRegister,
    private readonly review: BooksReview,
    private readonly calendar: BusinessCalendar,
    private readonly clock: Clock,
  ) {}

  async of(account: string, month: string): Promise<string[]> {
    if (month >= monthOf(this.calendar.dayOf(this.clock.now())))
      return ['The month has not ended.'];
    const last = (await this.closed.months(account)).at(-1);
    const next = last ? addMonths(last.month, 1) : month;
    if (month < next) return ['A later month has been closed.'];
    if (month > next) return [`${next} must be closed first.`];
    const providerName = providerOf(account).name;
    const days = daysOf(month);
    const coverage = await this.coverages.of(account);
    const unseen = coverage.gapsIn(days).map((gap) => whyNotFinal(gap, coverage, providerName));
    if (unseen.length > 0) return unseen;
    if (!coverage.isProved(days) || (await this.review.isPending(account)))
      return [
        `The month has not been set against ${providerName}'s balance. Run ${days.to} again.`,
      ];
    const gaps = await this.register.exceptions.select(
      "WHERE account = ? AND status = 'open' AND kind = 'balance' ORDER BY currency",
      [account],
    );
    return gaps.map(
      ({ id, atStake, currency }) =>
        `The books are ${formatMoney(atStake, currency)} from ${providerName}'s balance. Resolve or accept ${id}.`,
    );
  }
}

function whyNotFinal(days: Days, coverage: Coverage, providerName: string): string {
  const run = coverage.runsOf(days).at(-1);
  const lack = `No complete run against ${providerName} covers ${nameOf(days)}.`;
  if (!run) return lack;
  return isComplete(run)
    ? `${lack} A run counts only if it began an hour or more after the day had ended.`
    : `${lack} The run ${run.id} is ${run.status}.`;
}
