import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Clock, SECOND_MS } from '#core';
import type { Progress } from '#idempotency';
import { type Outcome, type ProviderRefund, Providers, type Setback } from '#provider';
import type { Payment } from '../payment/payment.entity.js';
import { resting, type Run } from '../run.js';
import { PaymentStore } from '../store/payment.store.js';
import { RefundAdopter } from './refund.adopter.js';
import { isRefundDecided, type Refund } from './refund.entity.js';
import { afterNotFound, afterRefundSetback, resendUntil } from './refund.state.js';

const FIRST_LOOK_MS = 5 * SECOND_MS;
const UNEXPLAINED = 'Stripe does not show it and it is too late to send again; it may still land';

type Next = 'send' | 'look' | 'stop';

/** Moves a refund of ours to its outcome, for the request and the reconciler alike. */
@Injectable()
export class RefundDriver {
  constructor(
    private readonly store: PaymentStore,
    private readonly adopter: RefundAdopter,
    private readonly providers: Providers,
    private readonly clock: Clock,
  ) {}

  /** Only the caller that committed a send's count may start with `send`; all others `look` first. */
  async advance(payment: Payment, start: Refund, run: Run, first: Next): Promise<void> {
    let [refund, next] = [start, first];
    while (next !== 'stop') {
      [refund, next] =
        next === 'send'
          ? await this.send(payment, refund, run)
          : await this.look(payment, refund, run);
    }
  }

  private async send(payment: Payment, refund: Refund, run: Run): Promise<[Refund, Next]> {
    const { amount, reason, tags, sends } = refund;
    if (!tags || !payment.providerId) throw new Error(`${refund.id} is not ours to send`);
    const outcome = await this.providers
      .payments(refund.account, run.lane)
      .createRefund(
        { intentId: payment.providerId, amount, reason, tags },
        { key: `${refund.operationId}:refund`, notAfter: resendUntil(refund, this.clock.now()) },
      );
    if (outcome.kind === 'ok') {
      await this.adopter.adopt(payment, outcome.value, run, run.note('refund', outcome, refund.id));
      return [refund, 'stop'];
    }
    return this.backOff(refund, 'refund', outcome, run, (current, now) =>
      afterRefundSetback(current, sends, outcome, now),
    );
  }

  private async look(payment: Payment, refund: Refund, run: Run): Promise<[Refund, Next]> {
    const listing = await this.adopter.adoptAll(payment, run);
    if (listing.kind !== 'ok') return this.backOff(refund, 'list_refunds', listing, run);
    const current = await this.record(refund, 'list_refunds', listing, run, (state, now) => {
      const next = afterNotFound(state, now);
      if (next.sends > state.sends) return { next, progress: run.goingOn(now) };
      const lastError = next.flaggedAt ? UNEXPLAINED : null;
      return { next, progress: { ...resting(state.createdAt, now, FIRST_LOOK_MS), lastError } };
    });
    return [current, current.status === 'pending' && !current.flaggedAt ? 'send' : 'stop'];
  }

  private async backOff(
    refund: Refund,
    step: string,
    setback: Setback,
    run: Run,
    decide: (current: Refund, now: Date) => Refund = (current) => current,
  ): Promise<[Refund, Next]> {
    const { progress, retryInMs } = run.backingOff(setback.reason, this.clock.now());
    const current = await this.record(refund, step, setback, run, (state, now) => ({
      next: decide(state, now),
      progress,
    }));
    if (isRefundDecided(current) || retryInMs === undefined) return [current, 'stop'];
    await sleep(retryInMs);
    return [current, 'look'];
  }

  private async record(
    { id, paymentId }: Refund,
    step: string,
    outcome: Outcome<ProviderRefund[]>,
    run: Run,
    decide: (current: Refund, now: Date) => { next: Refund; progress: Progress },
  ): Promise<Refund> {
    let result: Refund | undefined;
    await this.store.change(paymentId, run, async (payment) => {
      const before = (result = await this.store.refund(id));
      if (isRefundDecided(before)) return undefined;
      const { next, progress } = decide(before, this.clock.now());
      result = next;
      return { payment, refund: { before, next }, note: run.note(step, outcome, id), progress };
    });
    return result ?? this.store.refund(id);
  }
}
