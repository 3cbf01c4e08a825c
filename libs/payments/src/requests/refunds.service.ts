import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Tenant } from '#access';
import { Clock, CodedError, digest, existing, newId, SECOND_MS } from '#core';
import { Deployment, queuedFor } from '#db';
import { type Begun, type Identity, Operations, type Work } from '#operations';
import { type RefundReason, valueOf } from '#providers';
import { Foreground } from './foreground.js';
import { otherQueue } from '../lifecycle/queues.js';
import { RestoreGuard } from '../restore-check/restore-guard.js';
import { Run } from '../store/run.js';
import { PaymentStore } from '../store/payment.store.js';
import { awaitsOnlySend } from '../lifecycle/send-count.js';
import { keyTag } from '../lifecycle/identities.js';
import { RefundAdopter } from '../workflows/refund.adopter.js';
import { RefundDriver } from '../workflows/refund.workflow.js';
import { amountToRefund, canceled, newRefund, released } from '../lifecycle/refund.lifecycle.js';
import { cancelAnswer, refundAnswer } from '../responses/refund.dto.js';

// A send that Stripe turns away comes back quickly, and the refund can then be cancelled.
const SEND_WAIT = { mostMs: 2 * SECOND_MS, pollMs: 25 };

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
    private readonly guard: RestoreGuard,
    private readonly deployment: Deployment,
    private readonly clock: Clock,
  ) {}

  refund(tenant: Tenant, paymentId: string, request: RefundRequest): Work {
    return {
      tenantId: tenant.id,
      keyScope: '',
      request,
      begin: (identity, deadlineMs) => this.begin(tenant, paymentId, request, identity, deadlineMs),
      describe: async ({ subjectId }) => refundAnswer(await this.store.refund(subjectId)),
    };
  }

  cancel(tenant: Tenant, refundId: string): Work {
    return {
      tenantId: tenant.id,
      keyScope: '',
      request: {},
      begin: (identity, deadlineMs) => this.beginCancel(tenant, refundId, identity, deadlineMs),
      describe: async () => cancelAnswer(await this.store.refund(refundId)),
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
    tenant: Tenant,
    paymentId: string,
    request: RefundRequest,
    identity: Identity,
    deadlineMs: number,
  ): Promise<Begun | undefined> {
    await this.guard.admit(tenant.account, 'refunds', deadlineMs);
    const claim = {
      ...this.operations.open(identity, 'refund', newId('ref'), otherQueue(tenant.account)),
      // Stripe's key comes from this id, so a retry meets the first send even if a restore lost its claim.
      id: `op_${digest(`${await this.deployment.id()} ${tenant.name} ${identity.keyDigest}`).slice(0, 32)}`,
    };
    const run = new Run('request', claim, deadlineMs);
    const claimed = await this.guard.vouchFor(tenant.account, 'refunds', () =>
      this.store.claim(paymentId, run, (payment) => {
        const next = newRefund(claim, payment, {
          amount: amountToRefund(payment, request.amount),
          reason: request.reason ?? null,
          tags: { ...payment.tags, refund: claim.subjectId, key: keyTag(identity) },
        });
        return { payment, refund: { before: undefined, next } };
      }),
    );
    if (!claimed?.refund) return undefined;
    this.guard.claimed(tenant.account, 'refunds', claim.id);
    const { payment, refund } = claimed;
    return this.foreground.start(claim, async () => {
      await this.driver.advance(payment, refund.next, run, { justClaimed: true });
      return run.answer;
    });
  }

  /** It makes no call, so the claim is the whole of it. */
  private async beginCancel(
    tenant: Tenant,
    refundId: string,
    identity: Identity,
    deadlineMs: number,
  ): Promise<Begun | undefined> {
    const claim = {
      ...this.operations.open(identity, 'cancel_refund', refundId),
      ...queuedFor(null),
    };
    const run = new Run('request', claim, deadlineMs);
    // A restored database could have forgotten a send.
    const obstacle = await this.guard.obstacle(tenant.account, 'refunds', run);
    if (obstacle) throw new CodedError('provider_unavailable', obstacle.reason);
    const found = await this.store.refunds.get(refundId);
    let refund = existing(found?.tenantId === tenant.id ? found : undefined, 'refund');
    for (const untilMs = Date.now() + SEND_WAIT.mostMs; Date.now() < untilMs;) {
      if (refund.status !== 'pending' || !awaitsOnlySend(refund)) break;
      await sleep(SEND_WAIT.pollMs);
      refund = await this.store.refund(refundId);
    }
    const claimed = await this.store.claim(refund.paymentId, run, async (payment) => {
      const before = await this.store.refund(refundId);
      const next = canceled(before, this.clock.now());
      const alongside = [this.operations.progress(claim.id, { answer: cancelAnswer(next) })];
      return { payment, refund: { before, next }, alongside };
    });
    const next = claimed?.refund?.next;
    return next && { operation: claim, done: Promise.resolve(cancelAnswer(next)) };
  }
}
