import { Injectable } from '@nestjs/common';
import type { Tenant } from '#access';
import { Clock, newId } from '#core';
import { type Begun, type Identity, Operations, type Work } from '#idempotency';
import { type RefundReason, valueOf } from '#provider';
import { Foreground } from '../foreground.js';
import { Run } from '../run.js';
import { PaymentStore } from '../store/payment.store.js';
import { keyTag } from '../identities.js';
import { RefundAdopter } from './refund.adopter.js';
import { RefundDriver } from './refund.driver.js';
import { amountToRefund, newRefund, released } from './refund.state.js';
import { refundAnswer } from './refund.view.js';

export interface RefundRequest {
  /** All that is left, if absent. */
  amount?: number;
  reason?: RefundReason;
}

@Injectable()
export class RefundsService {
  constructor(
    private readonly store: PaymentStore,
    private readonly driver: RefundDriver,
    private readonly adopter: RefundAdopter,
    private readonly foreground: Foreground,
    private readonly operations: Operations,
    private readonly clock: Clock,
  ) {}

  refund(tenant: Tenant, paymentId: string, request: RefundRequest): Work {
    return {
      tenantId: tenant.id,
      keyScope: '',
      request,
      begin: (identity, deadlineMs) => this.begin(paymentId, request, identity, deadlineMs),
      describe: async ({ subjectId }) => refundAnswer(await this.store.refund(subjectId)),
    };
  }

  /** Frees a flagged refund's amount on finance's word, after one last look at Stripe. */
  async release(refundId: string, person: string): Promise<void> {
    const run = new Run('finance');
    const { paymentId } = await this.store.refund(refundId);
    valueOf(await this.adopter.adoptAll(await this.store.payment(paymentId), run));
    await this.store.change(paymentId, run, async (payment) => {
      const before = await this.store.refund(refundId);
      const note = run.note('release_refund', undefined, `${refundId} by ${person}`);
      return { payment, refund: { before, next: released(before, this.clock.now()) }, note };
    });
  }

  /** The claim reserves the amount, so two refunds at once cannot both have it. */
  private async begin(
    paymentId: string,
    request: RefundRequest,
    identity: Identity,
    deadlineMs: number,
  ): Promise<Begun | undefined> {
    const claim = this.operations.open(identity, 'refund', newId('ref'));
    const run = new Run('request', claim, deadlineMs);
    const claimed = await this.store.claim(paymentId, run, (payment) => {
      const next = newRefund(claim, payment, {
        amount: amountToRefund(payment, request.amount),
        reason: request.reason ?? null,
        tags: { ...payment.tags, refund: claim.subjectId, key: keyTag(identity) },
      });
      return { payment, refund: { before: undefined, next } };
    });
    if (!claimed?.refund) return undefined;
    const { payment, refund } = claimed;
    return this.foreground.start(claim, async () => {
      await this.driver.advance(payment, refund.next, run, { justClaimed: true });
      return run.answer;
    });
  }
}
