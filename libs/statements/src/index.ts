export {
  Clearing,
  type ClearingAge,
  type ClearingBalance,
  type ClearingItem,
  type ClearingView,
  MAX_CLEARING_ITEMS,
  MOVEMENT_KINDS,
} from './books/clearing.js';
export { ROW_RESULTS } from './books/row.entity.js';
export { type DayView, RowQueries } from './books/row.queries.js';
export type { RowView } from './books/row.view.js';
export type { CategoryTotal } from './books/totals.js';
export { BusinessCalendar, OtherZoneError } from './business-calendar.js';
export { addDays, daysOf, isDay } from './calendar.js';
export { EXCEPTION_KINDS } from './exceptions/causes.js';
export { ExceptionActions } from './exceptions/exception.actions.js';
export { EXCEPTION_STATUSES, TRAIL_ACTIONS } from './exceptions/exception.entity.js';
export {
  EXCEPTION_SORTS,
  type ExceptionFilter,
  ExceptionQueries,
  type Stake,
} from './exceptions/exception.queries.js';
export {
  EXCEPTION_ACTIONS,
  type ExceptionDetail,
  type ExceptionView,
  type TrailView,
} from './exceptions/exception.view.js';
export type { Side } from './exceptions/finding.js';
export { DECIMAL_MARKS, type DecimalMark } from './files/amounts.js';
export { type Layout, LAYOUTS } from './files/layouts.js';
export { MAX_FILE_BYTES, tooLarge } from './files/statement-file.js';
export { DATE_ORDERS, type DateOrder } from './files/times.js';
export { TIE_OUTS } from './payouts/payout.entity.js';
export { PayoutQueries, type PayoutView } from './payouts/payout.queries.js';
export { type Cover, coversDay } from './periods/coverage.js';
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
export {
  RUN_PHASES,
  RUN_SOURCES,
  RUN_STATUSES,
  type RunPhase,
  type RunSource,
  type RunStatus,
} from './runs/run.entity.js';
export { RunQueries, type RunRowView } from './runs/run.queries.js';
export type { RunView } from './runs/run.view.js';
export { RunsService, type Started } from './runs/runs.service.js';
export { SETTLING_MS } from './runs/schedule.js';
export { StatementsModule } from './statements.module.js';
