import { HOUR_MS, MINUTE_MS, scaled } from '#core';
import type { DisputeMovement } from '#payments';
import type { Cause } from './causes.js';
import { type Finding, ourSide, providerSide } from './finding.js';
import { defaultBookOf, SHOPPER_CATEGORIES } from '../rows/categories.js';
import { type Claim, type Fault, moneyFault, namesAnotherSource, whole } from './claims.js';
import { holdFault, withHoldSplit, withReversalsPlaced } from './holds.js';
import { asMovement, type OurRecord, type RecordIndex } from './our-records.js';
import {
  isExported,
  isInPaymentsExport,
  type RowResult,
  type StatementRow,
} from '../rows/row.entity.js';

/** How long our record may stay unfinished before that is an exception. */
export const GRACE_MS = HOUR_MS;
// Some downloads drop the seconds, and clocks differ.
const START_MARGIN_MS = 2 * MINUTE_MS;

export interface Context {
  records: RecordIndex;
  /** When our first payment on the account began. */
  ourStart: Date | null;
  now: Date;
}

export interface Judgement {
  row: StatementRow;
  finding?: Finding;
}

/**
 * Decides what each row is. Rows of one payment are judged together, because one can be another's
 * duplicate, undo it or give it its rate; so `rows` must hold every row of each payment in it.
 */
export function judge(rows: StatementRow[], context: Context): Judgement[] {
  const judgements: Judgement[] = [];
  const families = new Map<string, Claim[]>();
  for (const row of withReversalsPlaced(rows, context.records)) {
    const category = SHOPPER_CATEGORIES.get(row.category);
    if (!category || row.paymentId === null) {
      judgements.push(judgeAlone(row, context));
      continue;
    }
    // A payments export and a payout's page repeat the books and each other, and are no duplicates.
    const key = isExported(row)
      ? `${row.paymentId} ${isInPaymentsExport(row) ? 'export' : 'page'}`
      : row.paymentId;
    const family = families.get(key) ?? [];
    family.push({ row, category, record: context.records.named(row) });
    families.set(key, family);
  }
  for (const family of families.values()) judgements.push(...judgeConfirmedFirst(family, context));
  return judgements.map((judgement) => unlessUnreadable(judgement, context.records));
}

/** A row that was not read as it stood is explained by nothing, though it keeps its record. */
function unlessUnreadable(judgement: Judgement, records: RecordIndex): Judgement {
  const { row } = judgement;
  if (row.defect === null && row.currency.length === 3) return judgement;
  const note = row.defect ?? `Its currency is ${row.currency}, whose decimals are taken to be two.`;
  const raised = differs(row, records.named(row), {
    ...whole(row, 'unreadable_row'),
    theirs: { note },
  });
  raised.row.recordId = row.recordId;
  return raised;
}

function judgeAlone(row: StatementRow, { ourStart }: Context): Judgement {
  if (defaultBookOf(row)) return plain(row, 'classified');
  if (!SHOPPER_CATEGORIES.has(row.category))
    return differs(row, undefined, whole(row, 'unknown_category'));
  if (movedNothing(row)) return plain(row, 'classified');
  if (row.taggedId !== null) return differs(row, undefined, whole(row, 'no_record'));
  const isNamed = row.fromApi || row.sourceId !== null || row.paymentRef !== null;
  const isHistory = !ourStart || row.createdAt.getTime() < ourStart.getTime() - START_MARGIN_MS;
  return plain(row, isNamed || isHistory ? 'external' : 'unidentified');
}

/** What a file claims has no say in the result of a row that Stripe confirmed. */
function judgeConfirmedFirst(family: Claim[], context: Context): Judgement[] {
  const confirmed = family.filter(({ row }) => row.fromApi);
  if (confirmed.length === 0 || confirmed.length === family.length)
    return judgeFamily(family, context);
  return [
    ...judgeFamily(confirmed, context),
    ...judgeFamily(family, context).filter(({ row }) => !row.fromApi),
  ];
}

function judgeFamily(claims: Claim[], context: Context): Judgement[] {
  if (claims.length > 1) claims.sort(byMerit);
  for (const claim of claims) {
    claim.record ??= guessRecord(claim, claims, context.records);
    claim.movement ??= claim.record && movementOf(claim.record, claim.row, claims);
  }
  const family = withHoldSplit(claims);
  const held = new Set<string>();
  return family.map((claim): Judgement => {
    const { row, record } = claim;
    if (!record) return differs(row, record, whole(row, 'not_recorded'));
    if (record.movements) return judgeDisputeRow(claim, record, family);
    if (isFailedAttempt(claim, record, family)) return plain(row, 'classified');
    const place = row.category + record.id;
    if (namesAnotherSource(row, record)) return differs(row, record, whole(row, 'made_twice'));
    if (held.has(place)) return differs(row, record, whole(row, 'booked_twice'));
    held.add(place);
    const fault =
      statusFault(claim, record, family, context.now) ??
      holdFault(claim, record) ??
      moneyFault(claim, record);
    const amount = claim.category.sign * record.amount;
    const judgement = fault ? differs(row, record, fault) : matched(row, record, amount, family);
    judgement.row.recordId = record.id;
    return judgement;
  });
}

/** A dispute can have any number of rows. Each answers for the movement that bears its id. */
function judgeDisputeRow({ row, movement }: Claim, dispute: OurRecord, family: Claim[]): Judgement {
  if (!movement) {
    const isRepeat = dispute.movements?.some(({ settledAmount }) => settledAmount === row.gross);
    const unrecorded = row.gross > 0 ? 'reversal_not_recorded' : 'not_recorded';
    return differs(row, dispute, whole(row, isRepeat ? 'booked_twice' : unrecorded));
  }
  const { amount, settledAmount, settledCurrency: currency } = movement;
  const record = asMovement(dispute, movement);
  const gap = Math.abs(row.gross - settledAmount);
  const judgement =
    row.currency !== currency
      ? differs(row, record, {
          cause: 'other_currency',
          atStake: Math.abs(settledAmount),
          currency,
        })
      : gap > 0
        ? differs(row, record, { cause: 'other_amount', atStake: gap, currency })
        : matched(
            { ...row, shopperAmount: record.amount, shopperCurrency: record.currency },
            record,
            amount,
            family,
          );
  judgement.row.recordId = dispute.id;
  return judgement;
}

/** A line of a payout's page has no id to go by, and takes a free movement of its amount. */
function movementOf(
  dispute: OurRecord,
  row: StatementRow,
  family: Claim[],
): DisputeMovement | undefined {
  if (!isExported(row)) return dispute.movements?.find(({ id }) => id === row.id);
  return dispute.movements?.find(
    ({ id, settledAmount }) =>
      settledAmount === row.gross && !family.some(({ movement }) => movement?.id === id),
  );
}

/** Of two rows for one record, the original is the confirmed one, the one that agrees, or the earlier. */
function byMerit(left: Claim, right: Claim): number {
  const faults = (claim: Claim): number =>
    claim.record && moneyFault(claim, claim.record) ? 1 : 0;
  return (
    Number(right.row.fromApi) - Number(left.row.fromApi) ||
    faults(left) - faults(right) ||
    left.row.createdAt.getTime() - right.row.createdAt.getTime() ||
    (left.row.id < right.row.id ? -1 : 1)
  );
}

/** A file may name a refund's payment and not the refund: take the nearest free one of that amount. */
function guessRecord(claim: Claim, family: Claim[], records: RecordIndex): OurRecord | undefined {
  const { row, category } = claim;
  const namesOnlyPayment =
    row.sourceId === null || (!row.fromApi && row.sourceId === row.paymentRef);
  if (!namesOnlyPayment || row.paymentId === null) return undefined;
  const dated = category.movement === 'refund_reversal' ? 'reversedAt' : 'postedAt';
  const distanceMs = (record: OurRecord): number =>
    Math.abs((record[dated]?.getTime() ?? 0) - row.createdAt.getTime());
  const isTaken = ({ id }: OurRecord): boolean =>
    family.some((other) => other.record?.id === id && other.row.category === row.category);
  return records
    .ofPayment(category.record, row.paymentId)
    .filter((record) =>
      record.movements
        ? movementOf(record, row, family)
        : !isTaken(record) && !moneyFault(claim, record),
    )
    .sort((left, right) => distanceMs(left) - distanceMs(right))[0];
}

/** A charge that came to nothing, such as a bank debit that bounced, and that we never counted. */
function isFailedAttempt({ row, category }: Claim, record: OurRecord, family: Claim[]): boolean {
  if (category.record !== 'payment') return false;
  const hasFailed = row.sourceFailed || hasRow(family, 'charge_failure', row.sourceId);
  return hasFailed && (record.postedAt === null || namesAnotherSource(row, record));
}

/** A payments export lists failed charges too. */
export function movedNothing(
  row: Pick<StatementRow, 'account' | 'id' | 'fromApi' | 'sourceFailed'>,
): boolean {
  return isExported(row) && row.sourceFailed;
}

function hasRow(family: Claim[], category: string, sourceId: string | null): boolean {
  return family.some(({ row }) => row.category === category && row.sourceId === sourceId);
}

function statusFault(
  { row, category }: Claim,
  record: OurRecord,
  family: Claim[],
  now: Date,
): Fault | undefined {
  const fault = (cause: Cause): Fault => ({
    cause,
    atStake: record.amount,
    currency: record.currency,
  });
  if (row.category === 'charge_failure') return fault('failed_at_stripe');
  if (category.movement?.endsWith('_reversal')) {
    return record.reversedAt ? undefined : fault('reversal_not_recorded');
  }
  if (record.postedAt === null) {
    if (record.status === 'failed' || record.status === 'canceled') return fault('failed_here');
    const isFresh = now.getTime() - row.createdAt.getTime() < GRACE_MS;
    return fault(isFresh || record.status === 'processing' ? 'settling' : 'unsettled_here');
  }
  // Where the failure has a row of its own, that row raises it.
  const isUnraised = !hasRow(family, `${row.category}_failure`, row.sourceId);
  return row.sourceFailed && !record.reversedAt && isUnraised
    ? fault('failed_at_stripe')
    : undefined;
}

/** `amount` is our side of the row, signed like its gross. */
function matched(row: StatementRow, record: OurRecord, amount: number, family: Claim[]): Judgement {
  const judgement = plain(row, 'matched');
  if (row.currency === record.currency) return judgement;
  judgement.row.convertedAmount = amount;
  judgement.row.convertedCurrency = record.currency;
  if (row.category === 'charge') return judgement;
  // Money that goes back is worth what the charge was worth; the rest is the rate having moved.
  const charge = family.find(
    (other) =>
      other.row.category === 'charge' &&
      other.row.currency === row.currency &&
      other.record?.postedAt &&
      other.record.currency === record.currency &&
      !namesAnotherSource(other.row, other.record),
  );
  judgement.row.exchangeDifference = charge?.record
    ? row.gross - scaled(amount, BigInt(charge.row.gross), BigInt(charge.record.amount))
    : null;
  return judgement;
}

function plain(row: StatementRow, result: RowResult): Judgement {
  const unconverted = { convertedAmount: null, convertedCurrency: null, exchangeDifference: 0 };
  return { row: { ...row, result, recordId: null, ...unconverted } };
}

function differs(row: StatementRow, record: OurRecord | undefined, fault: Fault): Judgement {
  // By source where that is unique, so that a payments export and the API raise one exception.
  const isOneOfMany =
    fault.cause === 'booked_twice' ||
    fault.cause === 'unknown_category' ||
    fault.cause === 'unreadable_row' ||
    (record
      ? record.movements !== undefined
      : SHOPPER_CATEGORIES.get(row.category)?.record === 'dispute');
  const about = isOneOfMany ? row.id : `${row.category} ${row.sourceId ?? row.id}`;
  const finding: Finding = {
    ...fault,
    about,
    provisional: isExported(row),
    rowId: row.id,
    recordId: record?.id ?? null,
    paymentId: row.paymentId,
    ours: record ? ourSide(record) : null,
    theirs: { ...providerSide(row), ...fault.theirs },
  };
  return { ...plain(row, fault.cause === 'settling' ? 'waiting' : 'difference'), finding };
}
