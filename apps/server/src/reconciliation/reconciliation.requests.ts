import { IANAZone } from 'luxon';
import { CodedError, DEFAULT_ACCOUNT } from '#core';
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
  RUN_SOURCES,
  RUN_STATUSES,
  type RunSource,
  type RunStatus,
} from '#statements';
import { ChoiceField, Field, type FieldOptions, isText, TextField } from '../http/fields.js';
import { LimitQuery, PageQuery } from '../http/page.query.js';
import { isRecord } from '../http/validation.js';

const MAX_ACCEPTED_AT_ONCE = 100;
const SHA256 = /^[0-9a-f]{64}$/;
const optional = { optional: true };

const isMonth = (text: string): boolean => isDay(`${text}-01`);
const isCurrency = (text: string): boolean => /^[a-z0-9_]{3,16}$/.test(text);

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
  @ChoiceField(RUN_STATUSES, optional) status?: RunStatus;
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
  @IdField(optional) run_id?: string;
  @IdField(optional) payment_id?: string;

  @ChoiceField(EXCEPTION_SORTS, {
    optional: true,
    description: '`oldest` if absent. `largest` compares minor units.',
  })
  sort?: ExceptionFilter['sort'];
}

export class ReasonRequest {
  @TextField(500, {
    description: 'Kept in the trail.',
    format: [(text) => text.trim() !== '', 'a reason'],
  })
  reason!: string;
}

export class LinkRequest extends ReasonRequest {
  @IdField({
    description:
      'Our payment, refund or dispute for `missing_here`; the balance transaction for `missing_at_stripe`.',
  })
  to!: string;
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
      description: "Only for the first month closed: Stripe's balance when it began.",
    },
  )
  opening_balances?: Record<string, number> | null;

  @Field(
    {
      schema: { type: String, pattern: SHA256.source },
      isValid: (text) => typeof text === 'string' && SHA256.test(text),
      complaint: "must be the month's sha256, which is 64 lower-case hexadecimal digits",
    },
    {
      optional: true,
      description:
        'From the month as you read it. The close is refused if its figures have changed.',
    },
  )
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
