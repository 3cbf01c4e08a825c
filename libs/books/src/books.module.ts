import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { LedgerModule } from '#ledger';
import { PaymentsModule } from '#payments';
import { ProvidersModule } from '#providers';
import { BalanceProver } from './balance/balance-prover.js';
import { BookBalances } from './balance/book-balances.js';
import { OpeningBalance } from './balance/opening-balance.entity.js';
import { StripeBalance } from './balance/stripe-balance.js';
import { Bookkeeper } from './books/bookkeeper.js';
import { BooksLock } from './books/books-lock.js';
import { BooksReview } from './books/books-review.js';
import { Clearing } from './books/clearing.js';
import { DayTotals } from './books/day-totals.js';
import { DisputeBackfill } from './books/dispute-backfill.js';
import { DisputeReview } from './books/dispute-review.js';
import { MissingRows } from './books/missing-rows.js';
import { OurRecords } from './books/our-records.js';
import { PartialCaptures } from './books/partial-captures.js';
import { StatementRow } from './books/row.entity.js';
import { RowQueries } from './books/row.queries.js';
import { StripeBooks } from './books/stripe-books.js';
import { UnlistedRows } from './books/unlisted-rows.js';
import { BusinessCalendar } from './business-calendar.js';
import { Decisions } from './exceptions/decisions.js';
import { ExceptionActions } from './exceptions/exception.actions.js';
import { Exception, RunException, TrailEntry } from './exceptions/exception.entity.js';
import { ExceptionLinks } from './exceptions/exception.links.js';
import { ExceptionQueries } from './exceptions/exception.queries.js';
import { ExceptionRegister } from './exceptions/exception.register.js';
import { ExceptionReview } from './exceptions/exception.review.js';
import { ExceptionRows } from './exceptions/exception.rows.js';
import { Payout } from './payouts/payout.entity.js';
import { PayoutQueries } from './payouts/payout.queries.js';
import { PayoutTieOut } from './payouts/payout.tie-out.js';
import { CloseBlockers } from './periods/close-blockers.js';
import { ClosedPeriods } from './periods/closed-periods.js';
import { Exports } from './periods/exports.js';
import { PeriodExceptions } from './periods/period-exceptions.js';
import { ClosedPeriod } from './periods/period.entity.js';
import { PeriodVerifier } from './periods/period.verifier.js';
import { PeriodsService } from './periods/periods.service.js';
import { TimezoneChange } from './periods/timezone-change.js';
import { CategoryRules } from './rules/category-rules.js';
import { CategoryRule } from './rules/rule.entity.js';
import { Coverages } from './runs/coverage.js';
import { Run } from './runs/run.entity.js';
import { RunMatcher } from './runs/run.matcher.js';
import { RunPerformer } from './runs/run.performer.js';
import { RunQueries } from './runs/run.queries.js';
import { RunStore } from './runs/run.store.js';
import { RunsService } from './runs/runs.service.js';
import { Schedule } from './runs/schedule.js';
import { DailyChecks } from './verdicts/daily-checks.js';
import { Verdicts } from './verdicts/verdicts.js';

const ENTITIES = [
  OpeningBalance,
  CategoryRule,
  StatementRow,
  Run,
  Exception,
  TrailEntry,
  RunException,
  Payout,
  ClosedPeriod,
];

const EXPORTS = [
  BusinessCalendar,
  RunsService,
  RunQueries,
  RowQueries,
  ExceptionQueries,
  ExceptionActions,
  ExceptionLinks,
  CategoryRules,
  DailyChecks,
  Verdicts,
  PayoutQueries,
  PeriodsService,
  PeriodVerifier,
  TimezoneChange,
  Clearing,
  Exports,
];

@Module({
  imports: [TypeOrmModule.forFeature(ENTITIES), LedgerModule, PaymentsModule, ProvidersModule],
  providers: [
    ...EXPORTS,
    BalanceProver,
    BookBalances,
    Bookkeeper,
    BooksLock,
    BooksReview,
    CloseBlockers,
    ClosedPeriods,
    Coverages,
    DayTotals,
    Decisions,
    DisputeBackfill,
    DisputeReview,
    ExceptionRegister,
    ExceptionReview,
    ExceptionRows,
    MissingRows,
    OurRecords,
    PartialCaptures,
    PayoutTieOut,
    PeriodExceptions,
    RunMatcher,
    RunPerformer,
    RunStore,
    Schedule,
    StripeBalance,
    StripeBooks,
    UnlistedRows,
  ],
  exports: EXPORTS,
})
export class BooksModule {}
