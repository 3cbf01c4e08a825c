import { Injectable } from '@nestjs/common';
import type { TenantCaller } from '#access';
import { Clock, CodedError, SECOND_MS, untilDeadline } from '#core';
import { type Identity, Operations } from '#operations';
import { Run } from '../store/run.js';
import { PaymentStore } from '../store/payment.store.js';
import { PaymentDriver } from '../workflows/payment.workflow.js';
import {
  hasStandingVoucher,
  isClosed,
  isFinal,
  isOverdue,
  type Payment,
  waitsOnShopper,
} from '../lifecycle/payment.entity.js';
import { standingVoucher, toPaymentDtoFor } from '../responses/payment.dto.js';

// Closing takes two Stripe calls, so it gets this long even when requests are set not to wait.
const SHORTEST_WAIT_MS = 2 * SECOND_MS;

/**
 * A reference has one live payment. One that only waits on the shopper, or that has missed its
 * charge window, gives way to what is newer.
 */
@Injectable()
export class References {
  constructor(
    private readonly store: PaymentStore,
    private readonly driver: PaymentDriver,
    private readonly operations: Operations,
    private readonly clock: Clock,
  ) {}

  /** For a claim that met a conflict. Returns when it is worth trying again, and throws if not. */
  async free(
    caller: TenantCaller,
    identity: Identity,
    reference: string,
    deadlineMs: number,
  ): Promise<void> {
    const holder = await this.store.holderOf(identity.tenantId, reference);
    // In this order: if the holder is this key's own payment, its operation is visible by now.
    if (!holder || (await this.operations.find(identity))) return;
    const standing = await this.makeWay(caller, holder, deadlineMs);
    if (isClosed(standing)) return;
    const { detail, ...members } = hasStandingVoucher(standing)
      ? standingVoucher(standing, this.clock.now())
      : {
          detail: `${standing.id} is ${standing.status}; a reference is free again only once its payment has failed or been cancelled`,
        };
    throw new CodedError('reference_in_use', detail, {
      payment: toPaymentDtoFor(caller, standing),
      ...members,
    });
  }

  /** A browser must not keep a secret that pays an old price. At the same price, the token takes it over. */
  async followToken(
    caller: TenantCaller,
    token: Pick<Payment, 'amount' | 'currency'> & { reference: string; expiresAt: Date },
  ): Promise<void> {
    const holder = await this.store.holderOf(caller.tenant.id, token.reference);
    if (!holder || isFinal(holder)) return;
    if (holder.amount !== token.amount || holder.currency !== token.currency) {
      if (waitsOnShopper(holder)) await this.makeWay(caller, holder, 0);
      return;
    }
    if (holder.tokenExpiresAt) await this.bind(holder.id, token.expiresAt);
  }

  /** From now on the payment waits for a card no longer than this token lasts. */
  async bind(paymentId: string, tokenExpiresAt: Date): Promise<Payment> {
    const run = new Run('request');
    const bound = await this.store.change(paymentId, run, (payment) => {
      if (isFinal(payment)) return undefined;
      // Its next look may lie beyond the token's end.
      const progress = payment.tokenExpiresAt ? undefined : { dueAt: this.clock.now() };
      return { payment: { ...payment, tokenExpiresAt }, note: run.note('bind_token'), progress };
    });
    return bound.payment;
  }

  private async makeWay(
    caller: TenantCaller,
    holder: Payment,
    deadlineMs: number,
  ): Promise<Payment> {
    const givesWay = (payment: Payment): boolean =>
      waitsOnShopper(payment) || isOverdue(payment, this.clock.now());
    if (!givesWay(holder)) return holder;
    const untilMs = Math.max(deadlineMs, Date.now() + SHORTEST_WAIT_MS);
    const closing = this.driver.advance(holder, new Run('request', undefined, untilMs), {
      replacing: true,
    });
    const payment = (await untilDeadline(closing, untilMs))?.payment ?? holder;
    if (!givesWay(payment) || hasStandingVoucher(payment)) return payment;
    const detail = `Stripe has not yet confirmed that ${payment.id} is cancelled`;
    throw new CodedError('reference_closing', detail, {
      payment: toPaymentDtoFor(caller, payment),
    });
  }
}
