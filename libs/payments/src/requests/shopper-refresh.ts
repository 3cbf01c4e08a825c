import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Clock, SECOND_MS, untilDeadline } from '#core';
import { Execution, Operations } from '#operations';
import { identityFromMetadata } from '../lifecycle/identities.js';
import { PaymentStore } from '../store/payment.store.js';
import { type AdvancedPayment, PaymentWorkflow } from '../workflows/payment.workflow.js';
import { type Payment, waitsOnShopper } from '../lifecycle/payment.entity.js';

// However fast a browser polls, the provider is asked about its payment once in this time.
const THROTTLE_MS = SECOND_MS;
// If the provider is slower than this, the reader gets the stored payment.
const WAIT_MS = 3 * SECOND_MS;

type Refreshed = Pick<AdvancedPayment, 'payment' | 'clientAction'>;

/** Reads a payment from its provider for a client that is polling it. */
@Injectable()
export class ShopperRefresh {
  private readonly reads = new LRUCache<string, Refreshed, Payment>({
    max: 10_000,
    ttl: THROTTLE_MS,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    fetchMethod: (_id, _stale, { context }) =>
      this.workflow.advance(context, new Execution('request')),
  });

  constructor(
    private readonly workflow: PaymentWorkflow,
    private readonly store: PaymentStore,
    private readonly operations: Operations,
    private readonly clock: Clock,
  ) {}

  /**
   * While the shopper acts, its progress and the client secret are only at the provider. A payment past its
   * window is closed here too, or its shopper would wait behind an outage's whole backlog.
   */
  async current(payment: Payment, { isRetry = false } = {}): Promise<Refreshed> {
    if (payment.closing === 'duplicate') return this.originalOf(payment);
    // A GET does not join a close that someone else has begun. A repeated POST does.
    const hasExpired = payment.status === 'pending' && this.clock.now() >= payment.confirmBy;
    const closesIt = hasExpired && (isRetry || !payment.closing);
    if (!waitsOnShopper(payment) && !closesIt) return { payment };
    const read = this.reads.fetch(payment.id, { context: payment });
    const clientAction = (await untilDeadline(read, Date.now() + WAIT_MS))?.clientAction;
    const current = await this.store.payment(payment.id);
    return current.closing === 'duplicate'
      ? this.originalOf(current)
      : { payment: current, clientAction };
  }

  /** Showing the duplicate as cancelled would invite a second payment. */
  private async originalOf(duplicate: Payment): Promise<Refreshed> {
    const operation = await this.operations.find(
      identityFromMetadata(duplicate.tenantId, duplicate.providerMetadata),
    );
    const isBack = operation && operation.subjectId !== duplicate.id;
    if (!isBack) return { payment: { ...duplicate, status: 'pending' } };
    return this.current(await this.store.payment(operation.subjectId));
  }
}
