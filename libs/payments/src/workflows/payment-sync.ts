import { Injectable } from '@nestjs/common';
import { Clock } from '#core';
import { type Operation, Operations } from '#operations';
import { type ProviderEvent, valueOf } from '#providers';
import { DisputeAdopter } from './dispute.adopter.js';
import { PaymentDriver } from './payment.workflow.js';
import { dueOperationId, isClosed, type Payment } from '../lifecycle/payment.entity.js';
import { otherQueue, queueFor } from '../lifecycle/queues.js';
import { RefundAdopter } from './refund.adopter.js';
import { RefundDriver } from './refund.workflow.js';
import { isRefundDecided, REFUND_STATUSES } from '../lifecycle/refund.entity.js';
import { Run } from '../store/run.js';
import type { Actor } from '../lifecycle/history.entity.js';
import { PaymentStore } from '../store/payment.store.js';

export type AccountEvent = Pick<
  ProviderEvent,
  'subject' | 'objectId' | 'intentId' | 'hintedStatus'
> & {
  account: string;
};

/** The ways in for work that no client is waiting on: a due operation, or a hint from Stripe. */
@Injectable()
export class PaymentSync {
  constructor(
    private readonly store: PaymentStore,
    private readonly payments: PaymentDriver,
    private readonly refunds: RefundDriver,
    private readonly refundAdopter: RefundAdopter,
    private readonly disputeAdopter: DisputeAdopter,
    private readonly operations: Operations,
    private readonly clock: Clock,
  ) {}

  /** Takes up a leased operation wherever it was left. Gives false if it only changed queues. */
  async resume(operation: Operation): Promise<boolean> {
    const { kind, subjectId, attempts } = operation;
    const refund = kind === 'refund' ? await this.store.refund(subjectId) : undefined;
    const payment = await this.store.payment(refund?.paymentId ?? subjectId);
    const queue = refund ? otherQueue(payment.account) : queueFor(payment, this.clock.now());
    const run = new Run('reconciler', operation);
    if (refund ? isRefundDecided(refund) : dueOperationId(payment) !== operation.id) {
      // Another actor finished the work between the lease and now.
      await this.operations.queue.release(operation, { dueAt: null });
    } else if (queue !== operation.queue) {
      await this.operations.queue.release(operation, {
        queue,
        attempts: Math.max(0, attempts - 1),
      });
      return false;
    } else if (refund) await this.refunds.advance(payment, refund, run);
    else await this.payments.advance(payment, run);
    return true;
  }

  /** The payment that a hint could change. Most hints echo our own calls, and cost no Stripe read. */
  async affectedBy(hint: AccountEvent): Promise<Payment | undefined> {
    const payment = await this.store.paymentByProviderId(hint.intentId);
    if (payment?.account !== hint.account) return undefined;
    return (await this.isKnown(hint, payment)) ? undefined : payment;
  }

  /** Reads what the hint points at. Throws if Stripe could not be asked. */
  async follow(hint: AccountEvent, actor: Actor): Promise<void> {
    let payment = await this.affectedBy(hint);
    if (!payment) return;
    const run = new Run(actor);
    // Events come in any order: a refund's may overtake its payment's.
    if (payment.status !== 'succeeded') payment = await this.payments.refresh(payment, run);
    if (payment.status !== 'succeeded') return;
    if (hint.subject === 'refund') valueOf(await this.refundAdopter.adoptAll(payment, run));
    if (hint.subject === 'dispute') await this.disputeAdopter.adopt(payment, hint.objectId, run);
  }

  private async isKnown(
    { subject, objectId, hintedStatus }: AccountEvent,
    payment: Payment,
  ): Promise<boolean> {
    if (subject === 'dispute') return false;
    if (subject === 'intent') {
      const contradicts = hintedStatus === 'succeeded' || hintedStatus === 'requires_capture';
      return payment.status === 'succeeded' || (isClosed(payment) && !contradicts);
    }
    const refund = await this.store.refundByProviderId(objectId);
    const hinted = REFUND_STATUSES.findIndex((status) => status === hintedStatus);
    return refund !== undefined && hinted >= 0 && hinted <= REFUND_STATUSES.indexOf(refund.status);
  }
}
