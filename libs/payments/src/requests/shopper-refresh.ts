import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Clock, SECOND_MS, untilDeadline } from '#core';
import { Operations } from '#operations';
import { identityFromTags } from '../lifecycle/identities.js';
import { Run } from '../store/run.js';
import { PaymentStore } from '../store/payment.store.js';
import { type Advanced, PaymentDriver } from '../workflows/payment.workflow.js';
import { type Payment, waitsOnShopper } from '../lifecycle/payment.entity.js';

// However fast a browser polls, Stripe is asked about its payment once in this time.
const THROTTLE_MS = SECOND_MS;
// A reader would rather have our last knowledge than wait out a slow Stripe.
const WAIT_MS = 3 * SECOND_MS;

/** A payment as it stands for someone who is waiting to hear. */
@Injectable()
export class ShopperRefresh {
  private readonly looks = new LRUCache<string, Advanced, Payment>({
    max: 10_000,
    ttl: THROTTLE_MS,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    fetchMethod: (_id, _stale, { context }) => this.driver.advance(context, new Run('request')),
  });

  constructor(
    private readonly driver: PaymentDriver,
    private readonly store: PaymentStore,
    private readonly operations: Operations,
    private readonly clock: Clock,
  ) {}

  /**
   * While the shopper acts, the news and the client secret are only at Stripe. A payment past its
   * window is closed here too, or its shopper would wait behind an outage's whole backlog.
   */
  async current(payment: Payment, { isRetry = false } = {}): Promise<Advanced> {
    if (payment.closing === 'duplicate') return this.originalOf(payment);
    // A mere reader leaves a close that has begun to whoever began it.
    const hasExpired = payment.status === 'pending' && this.clock.now() >= payment.confirmBy;
    const closesIt = hasExpired && (isRetry || !payment.closing);
    if (!waitsOnShopper(payment) && !closesIt) return { payment };
    const look = this.looks.fetch(payment.id, { context: payment });
    const clientAction = (await untilDeadline(look, Date.now() + WAIT_MS))?.clientAction;
    const current = await this.store.payment(payment.id);
    return current.closing === 'duplicate'
      ? this.originalOf(current)
      : { payment: current, clientAction };
  }

  /** Showing the duplicate as cancelled would invite a second payment. */
  private async originalOf(duplicate: Payment): Promise<Advanced> {
    const operation = await this.operations.find(
      identityFromTags(duplicate.tenantId, duplicate.tags),
    );
    const isBack = operation && operation.subjectId !== duplicate.id;
    if (!isBack) return { payment: { ...duplicate, status: 'pending' } };
    return this.current(await this.store.payment(operation.subjectId));
  }
}
