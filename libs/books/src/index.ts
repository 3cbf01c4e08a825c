export {
  Clearing,
  type ClearingAge,
  type ClearingBalance,
  type ClearingItem,
  type ClearingView,
  MAX_CLEARING_ITEMS,
  MOVEMENT_KINDS,
} from './books/clearing.js';
export { NAMEABLE_BOOKS } from './books/named-books.js';
export { ROW_RESULTS } from './books/row.entity.js';
export { type DayView, RowQueries } from './books/row.queries.js';
export type { RowView } from './books/row.view.js';
export type { CategoryTotal } from './books/totals.js';
export { BusinessCalendar, OtherZoneError } from './business-calendar.js';
export { addDays, Calendar, daysOf, isDay } from './calendar.js';
export { type Cause, CAUSES, EXCEPTION_KINDS } from './exceptions/causes.js';
export type { Decision } from './exceptions/decisions.js';
export { ExceptionActions } from './exceptions/exception.actions.js';
export { EXCEPTION_STATUSES, TRAIL_ACTIONS } from './exceptions/exception.entity.js';
export { ExceptionLinks, type LinkPreview } from './exceptions/exception.links.js';
export {
  EXCEPTION_SORTS,
  type ExceptionFilter,
  ExceptionQueries,
} from './exceptions/exception.queries.js';
export {
  EXCEPTION_ACTIONS,
  type ExceptionDetail,
  type ExceptionView,
  type LinkView,
  type Stake,
  type TrailView,
} from './exceptions/exception.view.js';
export type { Side } from './exceptions/finding.js';
export { DECIMAL_MARKS, type DecimalMark } from './files/amounts.js';
export { type Layout, LAYOUTS } from './files/layouts.js';
export { MAX_FILE_BYTES, tooLarge } from './files/statement-file.js';
export { DATE_ORDERS, type DateOrder } from './files/times.js';
export { TIE_OUTS } from './payouts/payout.entity.js';
export { PayoutQueries, type PayoutView } from './payouts/payout.queries.js';
export { Exports } from './periods/exports.js';
export { MAX_LISTED_EXCEPTIONS } from './periods/period-exceptions.js';
export { OPENING_SOURCES } from './periods/period.entity.js';
export { PeriodVerifier, type Verification } from './periods/period.verifier.js';
export { PeriodsService, type PeriodView } from './periods/periods.service.js';
export type {
  JournalEntry,
  ListedException,
  OpenExceptions,
  RollForward,
  TransitPayout,
} from './periods/snapshot.js';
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
} from './runs/run.entity.js';
export { RunQueries } from './runs/run.queries.js';
export type { RunDetail, RunView } from './runs/run.view.js';
export { RunsService, type Started } from './runs/runs.service.js';
export { firstDayNotLate } from './runs/timetable.js';
export { BooksModule } from './books.module.js';
export { CHECK_STATUSES, type DailyCheck, DailyChecks } from './verdicts/daily-checks.js';
export { type Verdict, VERDICT_STATUSES, type VerdictStatus } from './verdicts/verdict.js';
export { type OpenDay, Verdicts } from './verdicts/verdicts.js';
