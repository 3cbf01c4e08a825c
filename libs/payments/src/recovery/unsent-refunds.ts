import { Injectable } from '@nestjs/common';
import { Clock, timeOfId } from '#core';
import { Database } from '#db';
import { REQUEST, unlessForbidden } from '#providers';
import { OPEN_OPERATIONS } from '../store/open-operations.sql.js';
import type { Refund } from '../lifecycle/refund.entity.js';
import { noteOf } from '../lifecycle/history.entity.js';
import { isUnconfirmed } from '../lifecycle/refund.lifecycle.js';
import { RECOVERY } from '../restore-check/listed-payments.js';
import { afterFailedSend, withSend } from '../lifecycle/send-count.js';
import { PaymentStore } from '../store/payment.store.js';
import { RestoreCheck, type Subject, SUBJECTS } from '../restore-check/restore-check.js';

// Outside any resend window.
const UNKNOWN_TIME = new Date(0);

/**
 * A refund that is pending in a backup may since have been sent, cancelled or failed, and the
 * provider need show no trace of that. So it is neither sent nor failed: it lands, or it goes to finance.
 */
@Injectable()
export class UnsentRefunds {
  constructor(
    private readonly database: Database,
    private readonly store: PaymentStore,
    private readonly check: RestoreCheck,
    private readonly clock: Clock,
  ) {}

  /** Without the backup's time, call it before anything is taken back, while the loss still shows. */
  async holdBack(account: string, backedUpBy?: Date): Promise<void> {
    const pending = await this.database.query<Pick<Refund, 'id' | 'paymentId' | 'createdAt'>>(
      `SELECT subject_id id, payment_id paymentId, created_at createdAt FROM ${OPEN_OPERATIONS}
       WHERE account = ? AND kind = 'refund' AND status = 'pending'`,
      [account],
    );
    const copiedBefore = pending.length > 0 && (backedUpBy ?? (await this.copiedBefore(account)));
    if (!copiedBefore) return;
    for (const { id, paymentId } of pending.filter(({ createdAt }) => createdAt <= copiedBefore)) {
      await this.store.update(paymentId, async (payment) => {
        const before = await this.store.refund(id);
        if (!isUnconfirmed(before)) return undefined;
        // Counts a send whose reply is unknown, for any that the restore lost.
        const counted = withSend(before);
        const next = {
          ...afterFailedSend(counted, counted.sends, { kind: 'unknown' }),
          firstSentAt: UNKNOWN_TIME,
        };
        return { payment, refund: { before, next }, note: noteOf(RECOVERY, 'hold_refund', id) };
      });
    }
  }

  /** A time by which the backup was made: a lost row's id says when it was claimed. Nothing if none is lost. */
  private async copiedBefore(account: string): Promise<Date | undefined> {
    let bound: Date | undefined;
    const search = async (subject: Subject): Promise<void> => {
      for await (const { providerMetadata } of this.check.lost(account, subject, REQUEST)) {
        const id = providerMetadata.refund ?? providerMetadata.payment;
        const table = providerMetadata.refund ? this.store.refunds : this.store.payments;
        const isMissing = !(await table.get(id));
        const time = isMissing ? timeOfId(id) : this.clock.now();
        if (!bound || time < bound) bound = time;
        if (isMissing) return;
      }
    };
    for (const subject of SUBJECTS) await search(subject).catch(unlessForbidden);
    return bound;
  }
}
