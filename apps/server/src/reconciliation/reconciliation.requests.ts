import { IANAZone } from 'luxon';
import { CodedError, DEFAULT_ACCOUNT } from '#core';
import type { Book } from '#ledger';
import {
  DATE_ORDERS,
  type DateOrder,
  DECIMAL_MARKS,
  type DecimalMark,
  EXCEPTION_KINDS,
  EXCEPTION_SORTS,
  EXCEPTION_STATUSES,
  type ExceptionFilter,
  isDay,
  NAMEABLE_BOOKS,
  RUN_SOURCES,
  type RunSource,
  VERDICT_STATUSES,
  type VerdictStatus,
} from '#books';
import {
  AmountField,
  ChoiceField,
  Field,
  type FieldOptions,
  isText,
  TextField,
} from '../http/fields.js';
import { LimitQuery, PageQuery } from '../http/page.query.js';
import { isRecord } from '../http/validation.js';

const MAX_ACCEPTED_AT_ONCE = 100;
const SHA256 = /^[0-9a-f]{64}$/;
const BOOK = 'Where the row belongs. It stays in `suspense` if absent.';
const LINKED =
  'Our payment, refund or dispute for `missing_here`; the balance transaction for `missing_at_stripe`.';
const optional = { optional: true };

const isMonth = (text: string): boolean => isDay(`${text}-01`);
const isCurrency = (text: string): boolean => /^[a-z0-9_]{3,16}$/.test(text);
const isSha256 = (text: unknown): boolean => typeof text === 'string' && SHA256.test(text);

function AccountField(): PropertyDecorator {
  const isName = (text: string): boolean => /^[a-z0-9_]+$/.test(text);
  const description = 'The Stripe account. `default` if absent.';
  return TextField(40, { optional: true, description, format: [isName, "an account's name"] });
}

function DayField(options: FieldOptions = {}): PropertyDecorator {
  const rule = {
    schema: { type: String, format: 'date' },
    isValid: (value: unknown) => isText(value, 10) && isDay(value),
    complaint: 'must be a day such as 2027-01-31',
  };
  return Field(rule, options);
}

function MonthField(description: string): PropertyDecorator {
  return TextField(7, {
    optional: true,
    description,
    format: [isMonth, 'a month such as 2027-01,'],
  });
}

function ZoneField(description: string): PropertyDecorator {
  const isZone = (text: string): boolean => IANAZone.isValidZone(text);
  return TextField(64, {
    optional: true,
    description,
    format: [isZone, 'a time zone such as Europe/Paris,'],
  });
}

function IdField(options: FieldOptions = {}): PropertyDecorator {
  return TextField(255, { ...options, format: [(text) => /^[\w-]+$/.test(text), 'an id'] });
}

function Sha256Field(description: string): PropertyDecorator {
  const rule = {
    schema: { type: String, pattern: SHA256.source },
    isValid: isSha256,
    complaint: 'must be a sha256 that you read, which is 64 lower-case hexadecimal digits',
  };
  return Field(rule, { optional: true, description });
}

export function accountOf({ account }: { account?: string | null }): string {
  return account ?? DEFAULT_ACCOUNT;
}

export function validMonth(month: string): string {
  if (isMonth(month)) return month;
  throw new CodedError('invalid_request', 'The month must be written like 2027-01');
}

export class AccountQuery {
  @AccountField() account?: string;
}

export class AccountPageQuery extends PageQuery {
  @AccountField() account?: string;
}

export class DaysQuery extends AccountQuery {
  @DayField() from!: string;
  @DayField({ description: 'Included.' }) to!: string;
}

export class RunRequest extends AccountQuery {
  @DayField({ optional: true, description: 'With `to`, the days to match.' }) from?: string | null;
  @DayField({ optional: true, description: 'Included.' }) to?: string | null;
  @ZoneField('Where those days begin. The business time zone if absent.') timezone?: string | null;
  @IdField({ optional: true, description: 'In place of days, a payout to tie out.' }) payout_id?:
    string | null;
}

export class UploadQuery extends AccountQuery {
  @TextField(255, { optional: true, description: "The file's name, for the record." })
  name?: string;
  @ZoneField("Needed if the file's times do not say that they are UTC.") timezone?: string;
  @ChoiceField(DATE_ORDERS, { optional: true, description: 'Needed if no row settles it.' })
  date_order?: DateOrder;
  @ChoiceField(DECIMAL_MARKS, { optional: true, description: 'Needed if no row settles it.' })
  decimal_mark?: DecimalMark;
}

export class RunsQuery extends AccountPageQuery {
  @ChoiceField(RUN_SOURCES, optional) source?: RunSource;
  @ChoiceField(VERDICT_STATUSES, optional) status?: VerdictStatus;
  @DayField({
    optional: true,
    description: 'Only runs against Stripe that cover this business day.',
  })
  day?: string;
}

export class ExceptionsQuery extends AccountPageQuery {
  @ChoiceField(EXCEPTION_STATUSES, {
    optional: true,
    description: '`open`, unless a run or a payment is given.',
  })
  status?: ExceptionFilter['status'];

  @ChoiceField(EXCEPTION_KINDS, optional) kind?: ExceptionFilter['kind'];
  @TextField(16, { optional: true, format: [isCurrency, 'a lower-case code'] }) currency?: string;
  @IdField(optional) payment_id?: string;
  @IdField({ optional: true, description: "Those behind this run's verdict." }) run_id?: string;
  @IdField({ optional: true, description: "Those behind this payout's." }) payout_id?: string;
  @DayField({ optional: true, description: "Those behind this day's." }) day?: string;
  @MonthField("Those behind this month's.") month?: string;

  @ChoiceField(EXCEPTION_SORTS, {
    optional: true,
    description: '`oldest` if absent. `largest` compares minor units.',
  })
  sort?: ExceptionFilter['sort'];
}

class ReasonRequest {
  @TextField(500, {
    description: 'Kept on record.',
    format: [(text) => text.trim() !== '', 'a reason'],
  })
  reason!: string;
}

export class DecisionRequest extends ReasonRequest {
  @Sha256Field("The exception's, as you read it. The action is refused if it has changed.")
  sha256?: string | null;
}

export class AcceptRequest extends DecisionRequest {
  @ChoiceField(NAMEABLE_BOOKS, { optional: true, description: BOOK }) book?: Book | null;
}

export class BookRequest extends DecisionRequest {
  @ChoiceField(NAMEABLE_BOOKS) book!: Book;
}

export class LinkQuery {
  @IdField({ description: LINKED }) to!: string;
}

export class LinkRequest extends ReasonRequest {
  @IdField({ description: LINKED }) to!: string;
  @Sha256Field("The preview's. Needed if the two sides differ.") sha256?: string | null;
}

export class RuleRequest extends ReasonRequest {
  @AccountField() account?: string | null;
  @TextField(100, { format: [(text) => text.trim() !== '', 'a name'] }) name!: string;
  @TextField(100, { format: [(text) => /^[a-z]\w*$/.test(text), "one of Stripe's categories"] })
  category!: string;
  @TextField(16, { format: [isCurrency, 'a lower-case code'] }) currency!: string;
  @AmountField({ description: 'For each row, in either direction.' }) max_amount!: number;
  @ChoiceField(NAMEABLE_BOOKS, { optional: true, description: '`other_activity` if absent.' })
  book?: Book | null;
}

export class AcceptManyRequest extends ReasonRequest {
  @Field(
    {
      schema: { type: String, isArray: true, minItems: 1, maxItems: MAX_ACCEPTED_AT_ONCE },
      isValid: (ids) =>
        Array.isArray(ids) &&
        ids.length > 0 &&
        ids.length <= MAX_ACCEPTED_AT_ONCE &&
        ids.every((id) => isText(id, 40)),
      complaint: `must be a list of 1 to ${MAX_ACCEPTED_AT_ONCE} exceptions' ids`,
    },
    {},
  )
  ids!: string[];

  @ChoiceField(NAMEABLE_BOOKS, { optional: true, description: BOOK }) book?: Book | null;

  @Field(
    {
      schema: { type: Object, additionalProperties: { type: 'string' } },
      isValid: (hashes, { ids }) =>
        isRecord(hashes) && Array.isArray(ids) && ids.every((id) => isSha256(hashes[String(id)])),
      complaint: 'must give the sha256 that you read for each of the ids',
    },
    { optional: true, description: 'By id. Nothing is accepted if one has changed.' },
  )
  sha256s?: Record<string, string> | null;
}

export class PeriodsQuery extends LimitQuery {
  @AccountField() account?: string;
  @MonthField('The last month of the page before.') starting_after?: string;
}

export class CloseRequest extends AccountQuery {
  @Field(
    {
      schema: { type: Object, additionalProperties: { type: 'integer' } },
      isValid: (balances) =>
        isRecord(balances) &&
        Object.entries(balances).every(
          ([currency, amount]) => isCurrency(currency) && Number.isSafeInteger(amount),
        ),
      complaint: 'must give a whole number of minor units for each lower-case currency',
    },
    {
      optional: true,
      example: { usd: 125000 },
      description:
        'What you take the month to open with. The close is refused if it opens with anything else.',
    },
  )
  opening_balances?: Record<string, number> | null;

  @Sha256Field("The month's, as you read it. The close is refused if its figures have changed.")
  sha256?: string | null;
}

export class ExportQuery extends AccountQuery {
  @ChoiceField(['rows', 'journal'], { optional: true, description: '`rows` if absent.' }) type?:
    'rows' | 'journal';
  @MonthField('This month, unless days, a run or a payout is given.') month?: string;
  @DayField(optional) from?: string;
  @DayField(optional) to?: string;
  @IdField(optional) run_id?: string;
  @IdField(optional) payout_id?: string;
}
