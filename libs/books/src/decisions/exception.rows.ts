import { Injectable } from '@nestjs/common';
import { Bookkeeper } from '../bookkeeping/bookkeeper.js';
import { BALANCE_CORRECTION } from '../rows/categories.js';
import type { StatementRow } from '../rows/row.entity.js';
import { isContradiction } from '../matching/causes.js';
import type { Exception } from '../exceptions/exception.entity.js';
import { actionsOf, type ExceptionAction } from '../exceptions/exception.dto.js';

/** The rows behind an exception, and what a person can do with them. */
export interface DecidedRows {
  /** Its row, if that is unexplained and so can be put in a book. */
  bookable: StatementRow | undefined;
  linked: StatementRow | undefined;
  /** Includes `book` and `unlink`, which depend on the rows. */
  actions: ExceptionAction[];
}

@Injectable()
export class ExceptionRows {
  constructor(private readonly bookkeeper: Bookkeeper) {}

  async of(exception: Exception): Promise<DecidedRows> {
    const { account, kind, cause, status, rowId, recordId, paymentId } = exception;
    const [own] = await this.bookkeeper.byId(account, rowId === null ? [] : [rowId]);
    const isItsCause = kind !== 'changed' && !isContradiction(cause) && status !== 'resolved';
    const isUnexplained = own?.result === 'difference' || own?.category === BALANCE_CORRECTION;
    const bookable = isItsCause && isUnexplained ? own : undefined;
    const candidates = own ? [own] : await this.bookkeeper.ofPayments([paymentId]);
    const linked = candidates.find(({ linkedId }) => linkedId && (own || linkedId === recordId));
    const actions = actionsOf(exception);
    if (bookable && status === 'accepted') actions.push('book');
    if (linked) actions.push('unlink');
    return { bookable, linked, actions };
  }
}
