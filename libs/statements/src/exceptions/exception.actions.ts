import { Injectable } from '@nestjs/common';
import { CodedError, existing, messageOf } from '#core';
import { Database, isDatabaseFailure, toStatements } from '#db';
import { type Hint, RefundsService, Settlement } from '#payments';
import { Bookkeeper, type OpenBooks } from '../books/bookkeeper.js';
import { SHOPPER_CATEGORIES } from '../books/categories.js';
import { missingSubject } from '../books/missing-rows.js';
import { OurRecords } from '../books/our-records.js';
import { isExported, type Reading, type StatementRow } from '../books/row.entity.js';
import { StripeBooks } from '../books/stripe-books.js';
import { PayoutTieOut } from '../payouts/payout.tie-out.js';
import type { Exception, TrailAction } from './exception.entity.js';
import { ExceptionRegister } from './exception.register.js';
import { ExceptionReview } from './exception.review.js';
import { actionsOf, type ExceptionAction } from './exception.view.js';

/** What finance can do about an exception. Each action leaves its name and time in the trail. */
@Injectable()
export class ExceptionActions {
  constructor(
    private readonly database: Database,
    private readonly register: ExceptionRegister,
    private readonly review: ExceptionReview,
    private readonly bookkeeper: Bookkeeper,
    private readonly records: OurRecords,
    private readonly stripe: StripeBooks,
    private readonly payouts: PayoutTieOut,
    private readonly settlement: Settlement,
    private readonly refunds: RefundsService,
  ) {}

  /** Reads both sides afresh from Stripe: our record's object, then the balance. */
  async check(id: string, person: string): Promise<void> {
    const exception = await this.allowing('check', id);
    const { account, kind, cause, recordId } = exception;
    this.stripe.requireKey(account);
    const hint = await this.hintFor(exception);
    if (hint) await askingStripe(this.settlement.follow(hint, 'finance'));
    const readings = await this.reread(exception);
    await this.note(exception, 'checked', person, null);
    if (cause === 'payout_differs' && recordId)
      return this.payouts.tieOut(account, { person }, recordId);
    if (kind === 'stuck' || kind === 'flagged') return this.review.operations(account, { person });
    await this.bookkeeper.write(account, { person }, async (books) => {
      await this.bookkeeper.book(books, readings);
      await this.review.some(books, [exception]);
    });
  }

  /** `other` is our record's id for a row that has none, or a row's id for a record that has none. */
  async link(id: string, other: string, person: string, reason: string): Promise<void> {
    const { account } = await this.allowing('link', id);
    await this.bookkeeper.write(account, { person }, async (books) => {
      const exception = await this.allowing('link', id);
      const isOfRow = exception.kind === 'missing_here';
      const [rowId, recordId] = isOfRow ? [exception.rowId, other] : [other, exception.recordId];
      const link = await this.linkable(books, rowId ?? '', recordId ?? '');
      const note = this.register.note(exception, 'linked', person, `To ${other}. ${reason}`);
      // The trail and the link commit together.
      const commit = (statements: string[]): Promise<void> =>
        books.pen.commit([...toStatements([note]), ...statements]);
      await this.bookkeeper.link({ ...books, pen: { commit } }, ...link);
      await this.review.some(books, [exception, ...(await this.missingOf(link[1], account))]);
    });
  }

  /** All of them, or none. */
  async accept(ids: string[], person: string, reason: string): Promise<void> {
    const load = (): Promise<Exception[]> =>
      Promise.all([...new Set(ids)].map((id) => this.allowing('accept', id)));
    const [account, another] = new Set((await load()).map((exception) => exception.account));
    if (account === undefined || another !== undefined) {
      throw new CodedError('invalid_request', 'ids must be exceptions of one account');
    }
    await this.bookkeeper.write(account, { person }, async ({ pen, now }) => {
      const writes = (await load()).flatMap((exception) => [
        this.register.exceptions.update(exception.id, { status: 'accepted', closedAt: now }),
        this.register.note(exception, 'accepted', person, reason),
      ]);
      await pen.commit(toStatements(writes));
    });
  }

  /** Frees a stuck refund's amount, on a person's word that Stripe never made it. */
  async release(id: string, person: string, reason: string): Promise<void> {
    const exception = await this.allowing('release', id);
    await askingStripe(this.refunds.release(exception.recordId ?? '', person));
    await this.note(exception, 'released', person, reason);
    await this.review.operations(exception.account, { person });
  }

  private async allowing(action: ExceptionAction, id: string): Promise<Exception> {
    const exception = existing(await this.register.exceptions.get(id), 'exception');
    const allowed = actionsOf(exception);
    if (allowed.includes(action)) return exception;
    const detail = `${id} is ${exception.status}, and its actions are: ${allowed.join(', ') || 'none'}`;
    throw new CodedError('action_not_allowed', detail);
  }

  private async note(
    exception: Exception,
    action: TrailAction,
    person: string,
    detail: string | null,
  ): Promise<void> {
    await this.database.commit([this.register.note(exception, action, person, detail)]);
  }

  private async hintFor({
    account,
    paymentId,
    ours,
    theirs,
  }: Exception): Promise<Hint | undefined> {
    const intentId = paymentId && (await this.records.intentOf(paymentId));
    if (!intentId) return undefined;
    const type = SHOPPER_CATEGORIES.get(theirs?.type ?? '')?.record ?? ours?.type;
    const objectId = theirs?.source_id ?? ours?.source_id;
    const base = { account, intentId, hintedStatus: null };
    if (type === 'refund') return { ...base, subject: type, objectId: objectId ?? intentId };
    if (type === 'dispute') return objectId ? { ...base, subject: type, objectId } : undefined;
    // Hinting at success makes even a closed payment be read.
    return { ...base, subject: 'intent', objectId: intentId, hintedStatus: 'succeeded' };
  }

  private async reread({
    account,
    kind,
    rowId,
    provisional,
    ours,
    theirs,
  }: Exception): Promise<Reading[]> {
    if (rowId !== null && !provisional) {
      const reading = await this.stripe.row(account, rowId);
      return reading ? [reading] : [];
    }
    const sourceId =
      provisional || kind === 'missing_at_stripe' ? (theirs ?? ours)?.source_id : null;
    return sourceId ? this.stripe.ofSource(account, sourceId) : [];
  }

  private async linkable(
    { account }: OpenBooks,
    rowId: string,
    recordId: string,
  ): Promise<[StatementRow, string]> {
    const refuse = (detail: string): CodedError => new CodedError('action_not_allowed', detail);
    const [row] = await this.bookkeeper.byId(account, [rowId]);
    if (!row) throw refuse(`The books have no row ${rowId}. Run its day first.`);
    if (row.recordId !== null) throw refuse(`${rowId} already answers for ${row.recordId}`);
    const type = SHOPPER_CATEGORIES.get(row.category)?.record;
    const record = type && (await this.records.byId(account, type, [recordId])).get(type, recordId);
    if (!record)
      throw refuse(
        `${rowId} is a ${row.category}, and ${recordId} is not a record of ours of that kind`,
      );
    const holder = (await this.bookkeeper.ofPayments([record.paymentId])).find(
      (other) =>
        other.recordId === recordId &&
        other.category === row.category &&
        isExported(other) === isExported(row),
    );
    if (holder) throw refuse(`${recordId} is already matched with ${holder.id}`);
    return [row, record.id];
  }

  private missingOf(recordId: string, account: string): Promise<Exception[]> {
    const subjects = [...SHOPPER_CATEGORIES.keys()].map((category) =>
      missingSubject(category, recordId),
    );
    return this.register.exceptions.select('WHERE account = ? AND subject IN (?)', [
      account,
      subjects,
    ]);
  }
}

/** The payments lib throws a plain error when Stripe does not answer. */
async function askingStripe(work: Promise<void>): Promise<void> {
  try {
    await work;
  } catch (error) {
    if (error instanceof CodedError || isDatabaseFailure(error)) throw error;
    throw new CodedError('provider_unavailable', messageOf(error));
  }
}
