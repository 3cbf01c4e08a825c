import { Injectable } from '@nestjs/common';
import { Clock } from '#core';
import type { Progress } from '#idempotency';
import { type Outcome, Providers, type Setback } from '#provider';
import type { Payment } from '../payment/payment.entity.js';
import { type Backoff, resting, type Run } from '../run.js';
import { PaymentStore } from '../store/payment.store.js';
import { RefundAdopter } from './refund.adopter.js';
import { isRefundDecided, type Refund } from './refund.entity.js';
import { afterNotFound, afterRefundSetback, resendUntil } from './refund.state.js';

const UNEXPLAINED = 'Stripe does not show it and it is too late to send again; it may still land';

/** Moves a refund to its outcome, for the request and the reconciler alike. */
@Injectable()
export class RefundDriver {
  constructor(
    private readonly store: PaymentStore,
    private readonly adopter: RefundAdopter,
    private readonly providers: Providers,
    private readonly clock: Clock,
  ) {}

  /** The claim counted the first send. Any later one begins with a look at what Stripe has. */
  async advance(
    payment: Payment,
    refund: Refund,
    run: Run,
    { justClaimed = false } = {},
  ): Promise<void> {
    let backoff = await (justClaimed
      ? this.send(payment, refund, run)
      : this.look(payment, refund, run));
    while (backoff && (await run.waitOut(backoff))) backoff = await this.look(payment, refund, run);
  }

  private async look(payment: Payment, refund: Refund, run: Run): Promise<Backoff | undefined> {
    const listing = await this.adopter.adoptAll(payment, run);
    if (listing.kind !== 'ok') return this.backOff(refund, 'list_refunds', listing, run);

    const current = await this.record(refund, 'list_refunds', listing, run, (before, now) => {
      const next = afterNotFound(before, now);
      if (next.sends > before.sends) return { next, progress: run.goingOn(now) };
      const lastError = next.flaggedAt ? UNEXPLAINED : null;
      return { next, progress: { ...resting(next.createdAt, now), lastError } };
    });
    const sendIsCounted = current?.status === 'pending' && !current.flaggedAt;
    return sendIsCounted ? this.send(payment, current, run) : undefined;
  }

  private async send(payment: Payment, refund: Refund, run: Run): Promise<Backoff | undefined> {
    const { amount, reason, tags, sends } = refund;
    if (!tags || !payment.providerId) throw new Error(`${refund.id} is not ours to send`);
    const outcome = await this.providers
      .payments(refund.account, run.lane)
      .createRefund(
        { intentId: payment.providerId, amount, reason, tags },
        { key: `${refund.operationId}:refund`, notAfter: resendUntil(refund, this.clock.now()) },
      );
    if (outcome.kind !== 'ok') {
      return this.backOff(refund, 'refund', outcome, run, (before, now) =>
        afterRefundSetback(before, sends, outcome, now),
      );
    }
    await this.adopter.adopt(payment, outcome.value, run, run.note('refund', outcome, refund.id));
    return undefined;
  }

  /** Gives no backoff if the refund has its outcome after all. */
  private async backOff(
    refund: Refund,
    step: string,
    setback: Setback,
    run: Run,
    decide: (before: Refund, now: Date) => Refund = (before) => before,
  ): Promise<Backoff | undefined> {
    const backoff = run.backoff(setback.reason, this.clock.now());
    const current = await this.record(refund, step, setback, run, (before, now) => ({
      next: decide(before, now),
      progress: backoff.progress,
    }));
    return current && !isRefundDecided(current) ? backoff : undefined;
  }

  /** Gives the refund as committed, or `undefined` if someone else has already decided it. */
  private async record(
    { id, paymentId }: Refund,
    step: string,
    outcome: Outcome<unknown>,
    run: Run,
    decide: (before: Refund, now: Date) => { next: Refund; progress: Progress },
  ): Promise<Refund | undefined> {
    const committed = await this.store.change(paymentId, run, async (payment) => {
      const before = await this.store.refund(id);
      if (isRefundDecided(before)) return undefined;
      const { next, progress } = decide(before, this.clock.now());
      return { payment, refund: { before, next }, note: run.note(step, outcome, id), progress };
    });
    return committed.refund?.next;
  }
}
