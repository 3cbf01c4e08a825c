export {
  Clearing,
  type ClearingAge,
  type ClearingBalance,
  type ClearingItem,
  type ClearingView,
  MAX_CLEARING_ITEMS,
  MOVEMENT_KINDS,
} from './insights/clearing.js';
export { NAMEABLE_BOOKS } from './matching/named-books.js';
export { ROW_RESULTS } from './rows/row.entity.js';
export { type DayView, RowQueries } from './bookkeeping/row.queries.js';
export type { RowView } from './rows/row.view.js';
export type { CategoryTotal } from './rows/totals.js';
export { BusinessCalendar, OtherZoneError } from './calendar/business-calendar.js';
export { addDays, Calendar, daysOf, isDay } from './calendar/calendar.js';
export { type Cause, kindOf, EXCEPTION_KINDS } from './matching/causes.js';
export type { Decision } from './decisions/decisions.js';
export { ExceptionActions } from './decisions/exception.actions.js';
export { EXCEPTION_STATUSES, TRAIL_ACTIONS } from './exceptions/exception.entity.js';
export { ExceptionLinks, type LinkPreview } from './decisions/exception.links.js';
export {
  EXCEPTION_SORTS,
  type ExceptionFilter,
  ExceptionQueries,
} from './decisions/exception.queries.js';
export {
  EXCEPTION_ACTIONS,
  type ExceptionDetail,
  type ExceptionView,
  type LinkView,
  type Stake,
  type TrailView,
} from './exceptions/exception.view.js';
export type { Side } from './matching/finding.js';
export { DECIMAL_MARKS, type DecimalMark } from './files/amounts.js';
export { MAX_FILE_BYTES, tooLarge } from './files/statement-file.js';
export { DATE_ORDERS, type DateOrder } from './files/times.js';
export { TIE_OUTS } from './store/payout.entity.js';
export { PayoutQueries, type PayoutView } from './payouts/payout.queries.js';
export { Exports } from './periods/exports.js';
export { MAX_LISTED_EXCEPTIONS } from './periods/period-exceptions.js';
export { OPENING_SOURCES } from './store/period.entity.js';
export { PeriodVerifier, type Verification } from './periods/period.verifier.js';
export { PeriodsService, type PeriodView } from './periods/periods.service.js';
export type {
  JournalEntry,
  ListedException,
  OpenExceptions,
  RollForward,
  TransitPayout,
} from './store/snapshot.js';
export { TimezoneChange } from './periods/timezone-change.js';
export { CategoryRules, type RuleView } from './rules/category-rules.js';
export type { ReadFigures, RunRowView } from './runs/run-row.view.js';
export {
  type BalanceProof,
  type CurrencyProof,
  RUN_PHASES,
  RUN_SOURCES,
  type RunPhase,
  type RunSource,
} from './store/run.entity.js';
export { RunQueries } from './runs/run.queries.js';
export type { RunDetail, RunView } from './runs/run.view.js';
export { RunsService, type Started } from './runs/runs.service.js';
export { firstDayNotLate } from './store/timetable.js';
export { BooksModule } from './books.module.js';
export { CHECK_STATUSES, type DailyCheck, DailyChecks } from './verdicts/daily-checks.js';
export { type Verdict, VERDICT_STATUSES, type VerdictStatus } from './verdicts/verdict.js';
export { type OpenDay, Verdicts } from './verdicts/verdicts.js';
export { type DailySales, HourlySales } from './insights/hourly-sales.js';
export { AGE_BANDS, type OpenCount, type UnclearOperation } from './insights/open-operations.js';
export * from './insights/overviews.js';
export * from './insights/search.js';
export * from './insights/traces.js';
