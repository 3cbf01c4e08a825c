import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { CodedError } from '#core';
import { formatMoney } from '#providers';
import { Bookkeeper } from '../bookkeeping/bookkeeper.js';
import { SHOPPER_CATEGORIES } from '../rows/categories.js';
import { MissingRows, missingSubject } from '../checks/missing-rows.js';
import { type OurRecord, OurRecords } from '../matching/our-records.js';
import { isExported, type StatementRow } from '../rows/row.entity.js';
import { type Decision, Decisions } from './decisions.js';
import type { Exception } from '../exceptions/exception.entity.js';
import { ExceptionRegister } from '../exceptions/exception.register.js';
import { ExceptionReview } from '../checks/exception.review.js';
import { ourSide, providerSide } from '../matching/finding.js';
import type { LinkPreviewDto } from '../exceptions/exception.dto.js';

/** Lets a person match a provider's row to a record of ours by hand. */
@Injectable()
export class ExceptionLinks {
  constructor(
    private readonly decisions: Decisions,
    private readonly register: ExceptionRegister,
    private readonly review: ExceptionReview,
    private readonly bookkeeper: Bookkeeper,
    private readonly records: OurRecords,
    private readonly missing: MissingRows,
  ) {}

  /** `other` is our record's id for a row that has none, or a row's id for a record that has none. */
  async preview(id: string, other: string): Promise<LinkPreviewDto> {
    const { exception } = await this.decisions.allowing('link', id);
    return previewOf(...(await this.linkable(exception, other)));
  }

  /** `sha256` is the preview's, and sides that differ are not linked without it. */
  async link(id: string, other: string, { person, reason, sha256 }: Decision): Promise<void> {
    const { account } = (await this.decisions.allowing('link', id)).exception;
    await this.bookkeeper.write(account, { person }, async (books) => {
      const { exception } = await this.decisions.allowing('link', id);
      const [row, record] = await this.linkable(exception, other);
      requireSeen(previewOf(row, record), sha256);
      const note = this.register.note(exception, 'linked', person, `To ${other}. ${reason}`);
      await this.bookkeeper.amend(books, [{ ...row, linkedId: record.id }], [note]);
      const subjects = [...SHOPPER_CATEGORIES.keys()].map((name) =>
        missingSubject(name, record.id),
      );
      const missing = await this.register.select(account, 'subject', subjects);
      await this.review.some(books, [exception, ...missing]);
    });
  }

  /** Reopens what the link had resolved. */
  async unlink(id: string, { person, reason, sha256 }: Decision): Promise<void> {
    const { account } = (await this.decisions.allowing('unlink', id)).exception;
    await this.bookkeeper.write(account, { person }, async (books) => {
      const { exception, linked } = await this.decisions.allowing('unlink', id, sha256);
      if (!linked) return;
      const detail = `${linked.id} from ${linked.linkedId}. ${reason}`;
      await this.bookkeeper.amend(
        books,
        [{ ...linked, linkedId: null, book: null }],
        [this.register.note(exception, 'unlinked', person, detail)],
        await this.missing.without(linked),
      );
    });
  }

  private async linkable(exception: Exception, other: string): Promise<[StatementRow, OurRecord]> {
    const { account, kind } = exception;
    const [rowId, recordId] =
      kind === 'missing_here' ? [exception.rowId ?? '', other] : [other, exception.recordId ?? ''];
    const refuse = (detail: string): CodedError => new CodedError('action_not_allowed', detail);
    const [row] = await this.bookkeeper.byId(account, [rowId]);
    if (!row) throw refuse(`The books have no row ${rowId}. Run its day first.`);
    if (row.recordId !== null) throw refuse(`${rowId} already answers for ${row.recordId}`);
    const type = SHOPPER_CATEGORIES.get(row.category)?.record;
    const record = type && (await this.records.byId(account, type, [recordId])).get(recordId);
    if (!record)
      throw refuse(
        `${rowId} is a ${row.category}, and ${recordId} is not a record of ours of that kind`,
      );
    const holder = (await this.bookkeeper.ofPayments([record.paymentId])).find(
      (one) =>
        one.recordId === recordId &&
        one.category === row.category &&
        isExported(one) === isExported(row),
    );
    if (holder) throw refuse(`${recordId} is already matched with ${holder.id}`);
    return [row, record];
  }
}

function previewOf(row: StatementRow, record: OurRecord): LinkPreviewDto {
  const { shopperAmount: amount, shopperCurrency: currency } = row;
  const isConverted = amount !== null && currency !== null && currency !== row.currency;
  const ours = ourSide(record);
  const theirs = { ...providerSide(row), ...(isConverted && { amount, currency }) };
  const agrees = ours.amount === theirs.amount && ours.currency === theirs.currency;
  return { ours, theirs, agrees, sha256: hash('sha256', JSON.stringify([ours, theirs])) };
}

function requireSeen({ ours, theirs, agrees, sha256 }: LinkPreviewDto, seen?: string): void {
  if (seen === sha256 || (seen === undefined && agrees)) return;
  const sides = [ours, theirs]
    .map(({ id, amount, currency }) => `${id} is ${formatMoney(amount, currency)}`)
    .join(', and ');
  if (seen !== undefined) throw new CodedError('changed_since_seen', `Now ${sides}`);
  const detail = `${sides}. To link them all the same, send the sha256 of the link's preview`;
  throw new CodedError('action_not_allowed', detail);
}
