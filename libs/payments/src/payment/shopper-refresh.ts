import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { SECOND_MS, untilDeadline } from '#core';
import { Run } from '../run.js';
import { PaymentStore } from '../store/payment.store.js';
import { type Advanced, PaymentDriver } from './payment.driver.js';
import { type Payment, waitsOnShopper } from './payment.entity.js';

// However fast a browser polls, Stripe is asked about its payment once in this time.
const THROTTLE_MS = SECOND_MS;
// A reader would rather have our last knowledge than wait out a slow Stripe.
const WAIT_MS = 3 * SECOND_MS;

/** While the shopper acts, the news and the client secret are both at Stripe, and only there. */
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
  ) {}

  async current(payment: Payment): Promise<Advanced> {
    if (!waitsOnShopper(payment)) return { payment };
    const look = this.looks.fetch(payment.id, { context: payment });
    const prompt = (await untilDeadline(look, Date.now() + WAIT_MS))?.prompt;
    return { payment: await this.store.payment(payment.id), prompt };
  }
}
