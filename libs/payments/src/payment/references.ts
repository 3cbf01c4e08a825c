import { Injectable } from '@nestjs/common';
import { CodedError, SECOND_MS, untilDeadline } from '#core';
import { type Identity, Operations } from '#idempotency';
import { Run } from '../run.js';
import { PaymentStore } from '../store/payment.store.js';
import { PaymentDriver } from './payment.driver.js';
import { isClosed, type Payment, waitsOnShopper } from './payment.entity.js';
import { paymentView } from './payment.view.js';

// Closing takes two Stripe calls, so it gets this long even when requests are set not to wait.
const SHORTEST_WAIT_MS = 2 * SECOND_MS;

/** A reference has one live payment. One that only waits on the shopper gives way to what is newer. */
@Injectable()
export class References {
  constructor(
    private readonly store: PaymentStore,
    private readonly driver: PaymentDriver,
    private readonly operations: Operations,
  ) {}

  /** For a claim that met a conflict. Returns when it is worth trying again, and throws if not. */
  async free(identity: Identity, reference: string, deadlineMs: number): Promise<void> {
    const holder = await this.store.holderOf(identity.tenantId, reference);
    // In this order: if the holder is this key's own payment, its operation is visible by now.
    if (!holder || (await this.operations.find(identity))) return;
    const standing = await this.closeIfWaiting(holder, deadlineMs);
    if (isClosed(standing)) return;
    const detail = `${standing.id} is ${standing.status}; a reference is free again only once its payment has failed or been cancelled`;
    throw new CodedError('reference_in_use', detail, { payment: paymentView(standing) });
  }

  /** When an order's price changes, a browser must not keep a secret that pays the old one. */
  async reprice(
    tenantId: string,
    reference: string,
    price: Pick<Payment, 'amount' | 'currency'>,
  ): Promise<void> {
    const holder = await this.store.holderOf(tenantId, reference);
    if (!holder || (holder.amount === price.amount && holder.currency === price.currency)) return;
    await this.closeIfWaiting(holder, 0);
  }

  private async closeIfWaiting(holder: Payment, deadlineMs: number): Promise<Payment> {
    if (!waitsOnShopper(holder)) return holder;
    const untilMs = Math.max(deadlineMs, Date.now() + SHORTEST_WAIT_MS);
    const closing = this.driver.advance(holder, new Run('request', undefined, untilMs), {
      replacing: true,
    });
    const payment = (await untilDeadline(closing, untilMs))?.payment ?? holder;
    if (!waitsOnShopper(payment)) return payment;
    const detail = `Stripe has not yet confirmed that ${payment.id} is cancelled`;
    throw new CodedError('reference_closing', detail, { payment: paymentView(payment) });
  }
}
