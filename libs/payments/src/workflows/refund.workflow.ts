import { Injectable } from '@nestjs/common';
import { Clock, SECOND_MS } from '#core';
import type { Progress } from '#operations';
import { type Outcome, type ProviderRefund, Providers, type ProviderError } from '#providers';
import type { Payment } from '../lifecycle/payment.entity.js';
import { RestoreGuard } from '../restore-check/restore-guard.js';
import { type Backoff, resting, type Run, waitOut } from '../store/run.js';
import { PaymentStore } from '../store/payment.store.js';
import { RefundAdopter } from './refund.adopter.js';
import { isRefundDecided, type Refund } from '../lifecycle/refund.entity.js';
import {
  afterLook,
  afterRefundSetback,
  failedIfOverdue,
  resendUntil,
} from '../lifecycle/refund.lifecycle.js';

// A `Date` header is in whole seconds and arrives late, so a smaller difference says nothing.
const CLOCK_NOISE_MS = 2 * SECOND_MS;

/** Moves a refund to its outcome, for the request and the reconciler alike. */
@Injectable()
export class RefundDriver {
  constructor(
    private readonly store: PaymentStore,
    private readonly adopter: RefundAdopter,
    private readonly providers: Providers,
    private readonly guard: RestoreGuard,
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
    while (backoff && (await waitOut(backoff))) backoff = await this.look(payment, refund, run);
  }

  private async look(payment: Payment, refund: Refund, run: Run): Promise<Backoff | undefined> {
    const obstacle = await this.guard.obstacle(refund.account, 'refunds', run);
    if (obstacle) return this.backOff(refund, 'check_restore', obstacle, run);
    const listing = await this.adopter.adoptAll(payment, run);
    if (listing.kind !== 'ok')
      return this.backOff(refund, 'list_refunds', listing, run, failedIfOverdue);

    const rival = await this.rivalOf(refund, listing.date);
    let sendIsCounted = false;
    const current = await this.record(refund, 'list_refunds', listing, run, (before, now) => {
      const next = afterLook(before, rival, now);
      sendIsCounted = next.sends > before.sends;
      if (sendIsCounted) return { next, progress: run.goingOn(now) };
      const lastError = whyItWaits(next, rival, listing.value);
      return { next, progress: { ...resting(next.createdAt, now), lastError } };
    });
    return current && sendIsCounted ? this.send(payment, current, run) : undefined;
  }

  /**
   * A refund made since the claim, by Stripe's clock if that is behind ours, that no request to this
   * database asked for: one from the Dashboard, or one that a recovery took back.
   */
  private async rivalOf(
    { id, paymentId, createdAt }: Refund,
    stripeDate = '',
  ): Promise<Refund | undefined> {
    const lagMs = this.clock.now().getTime() - Date.parse(stripeDate);
    const claimedMs = createdAt.getTime() - (lagMs > CLOCK_NOISE_MS ? lagMs : 0);
    const claimedSecond = new Date(claimedMs - (claimedMs % SECOND_MS));
    const [rival] = await this.store.refunds.select(
      `WHERE payment_id = ? AND id > ? AND created_at >= ? AND status <> 'failed'
         AND (SELECT idempotency_key FROM operations WHERE id = refunds.operation_id) IS NULL`,
      [paymentId, id, claimedSecond],
    );
    return rival;
  }

  private async send(payment: Payment, refund: Refund, run: Run): Promise<Backoff | undefined> {
    const { amount, reason, tags, sends } = refund;
    if (!tags || !payment.providerId) throw new Error(`${refund.id} is not ours to send`);
    const outcome =
      (await this.guard.obstacle(refund.account, 'refunds', run)) ??
      (await this.providers
        .payments(refund.account, run.priority)
        .createRefund(
          { intentId: payment.providerId, amount, reason, tags },
          { key: `${refund.operationId}:refund`, notAfter: resendUntil(refund, this.clock.now()) },
        ));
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
    error: ProviderError,
    run: Run,
    decide: (before: Refund, now: Date) => Refund = (before) => before,
  ): Promise<Backoff | undefined> {
    const backoff = run.backoff(error, this.clock.now());
    const current = await this.record(refund, step, error, run, (before, now) => ({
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

function whyItWaits(
  refund: Refund,
  rival: Refund | undefined,
  listed: ProviderRefund[],
): string | null {
  if (refund.status !== 'pending') return null;
  const found = listed.find(({ id }) => id === refund.providerId);
  if (found) return `${found.id} has the unknown status ${found.rawStatus}`;
  return rival
    ? `${rival.providerId} was made at Stripe meanwhile, so this one is not sent again; it may still land`
    : 'Stripe does not show it and it is too late to send again; it may still land';
}
