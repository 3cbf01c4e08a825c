import { Injectable } from '@nestjs/common';
import { Clock, SECOND_MS } from '#core';
import {
  type Backoff,
  type Execution,
  type OperationResponse,
  pollLater,
  Runner,
  type Workflow,
} from '#operations';
import { type Outcome, providerOf, type ProviderRefund, Providers } from '#providers';
import { noteOf } from '../lifecycle/history.entity.js';
import type { Payment } from '../lifecycle/payment.entity.js';
import { isRefundDecided, type Refund } from '../lifecycle/refund.entity.js';
import {
  afterListing,
  afterRefundError,
  failedIfDisputed,
  failedIfOverdue,
  resendUntil,
} from '../lifecycle/refund.lifecycle.js';
import { RestoreGuard } from '../restore-check/restore-guard.js';
import type { RowChange } from '../store/change.js';
import { PaymentStore } from '../store/payment.store.js';
import { priorityOf } from '../lifecycle/priority.js';
import { RefundAdopter, type RefundListing } from './refund.adopter.js';

// A `Date` header is in whole seconds and arrives late, so a smaller difference says nothing.
const CLOCK_NOISE_MS = 2 * SECOND_MS;

type Step = 'refund' | 'list_refunds';

interface RefundState {
  payment: Payment;
  refund: Refund;
  /** `refund` only while this execution holds a counted send. Every resend begins with a list. */
  step?: Step;
  /** The one that this execution stored for the refund's operation. */
  response?: OperationResponse;
}

type StepResult =
  | { step: 'refund'; outcome: Outcome<ProviderRefund> }
  | ({ step: 'list_refunds' | 'check_restore' } & RefundListing);

/** How the runner advances a refund. */
@Injectable()
export class RefundWorkflow implements Workflow<RefundState, Step, StepResult> {
  constructor(
    private readonly runner: Runner,
    private readonly store: PaymentStore,
    private readonly adopter: RefundAdopter,
    private readonly providers: Providers,
    private readonly guard: RestoreGuard,
    private readonly clock: Clock,
  ) {}

  /** With `justClaimed`, the claim has counted a send that is yet to be made. */
  advance(
    payment: Payment,
    refund: Refund,
    execution: Execution,
    { justClaimed = false } = {},
  ): Promise<RefundState> {
    const step = justClaimed ? 'refund' : 'list_refunds';
    return this.runner.advance(this, { payment, refund, step }, execution);
  }

  plan({ step }: RefundState): Step | undefined {
    return step;
  }

  async execute(
    { payment, refund }: RefundState,
    step: Step,
    execution: Execution,
  ): Promise<StepResult> {
    const { account, operationId, amount, currency, reason, metadata, providerMetadata } = refund;
    const blocker = await this.guard.blocker(account, 'refunds', execution);
    if (step === 'list_refunds') {
      if (blocker) return { step: 'check_restore', outcome: blocker, refunds: [] };
      return { step, ...(await this.adopter.list(payment, execution)) };
    }
    if (blocker) return { step, outcome: blocker };
    if (!providerMetadata || !payment.providerId)
      throw new Error(`${refund.id} is not ours to send`);
    const params = {
      ...this.adopter.refunded(payment),
      amountCaptured: payment.amountCaptured,
      operationId,
      amount,
      currency,
      reason,
      metadata,
      providerMetadata,
    };
    const connector = this.providers.connector(account, priorityOf(execution));
    const outcome = await connector.createRefund(params, resendUntil(refund, this.clock.now()));
    return { step, outcome };
  }

  async commit(
    { payment, refund }: RefundState,
    result: StepResult,
    execution: Execution,
  ): Promise<{ state: RefundState; backoff?: Backoff }> {
    const { step, outcome } = result;
    const note = noteOf(execution, step, refund.id, outcome);
    if (result.step !== 'refund') await this.adopter.adoptListed(payment, result, execution);
    else if (result.outcome.kind === 'ok') {
      const { response } = await this.adopter.adopt(payment, result.outcome.value, note);
      return { state: { payment, refund, response } };
    }

    const now = this.clock.now();
    const backoff = outcome.kind === 'ok' ? undefined : execution.backOff(outcome.reason, now);
    const committed = await this.store.update(payment.id, async (payment) => {
      const before = await this.store.refund(refund.id);
      if (isRefundDecided(before)) return undefined;
      // Read in here, so that a rival which is recorded before this commit makes it start again.
      const rival = backoff ? undefined : await this.rivalOf(refund, outcome.date);
      const now = this.clock.now();
      const current = outcome.kind === 'ok' ? failedIfDisputed(before, payment, now) : before;
      const next = nextRefund(current, result, { send: refund.sends, rival }, now);
      const progress =
        backoff?.progress ??
        (countsSend({ before, next })
          ? execution.carryOn(now)
          : { ...pollLater(next.createdAt, now), lastError: whyItWaits(next, rival, result) });
      return { payment, refund: { before, next }, note, progress };
    });

    const { refund: change, response } = committed;
    const state = { payment, refund: change?.next ?? refund, response };
    if (!change || isRefundDecided(change.next)) return { state };
    if (backoff) return { state: { ...state, step: 'list_refunds' }, backoff };
    return { state: { ...state, step: countsSend(change) ? 'refund' : undefined } };
  }

  /**
   * A refund made since the claim that no request to this database asked for: one from the provider's
   * dashboard, or one that a recovery took back. If the provider's clock is behind ours, it is used.
   */
  private async rivalOf(
    { id, paymentId, createdAt }: Refund,
    providerDate = '',
  ): Promise<Refund | undefined> {
    const lagMs = this.clock.now().getTime() - Date.parse(providerDate);
    const claimedMs = createdAt.getTime() - (lagMs > CLOCK_NOISE_MS ? lagMs : 0);
    const claimedSecond = new Date(claimedMs - (claimedMs % SECOND_MS));
    const [rival] = await this.store.refunds.select(
      `WHERE payment_id = ? AND id > ? AND created_at >= ? AND status <> 'failed'
         AND (SELECT idempotency_key FROM operations WHERE id = refunds.operation_id) IS NULL`,
      [paymentId, id, claimedSecond],
    );
    return rival;
  }
}

/** The refund after a step that did not show it. `send` is the number of this execution's send. */
export function nextRefund(
  refund: Refund,
  { step, outcome }: Pick<StepResult, 'step' | 'outcome'>,
  { send, rival }: { send: number; rival?: Refund },
  now: Date,
): Refund {
  if (outcome.kind === 'ok') return afterListing(refund, rival, now);
  if (step === 'check_restore') return refund;
  if (step === 'list_refunds') return failedIfOverdue(refund, now);
  return afterRefundError(refund, send, providerOf(refund.account).refunds.interpret(outcome), now);
}

/** A send is counted before it is made, and only the execution that counted it may make it. */
function countsSend({ before, next }: RowChange<Refund>): boolean {
  return next.sends > (before?.sends ?? 0);
}

function whyItWaits(refund: Refund, rival: Refund | undefined, result: StepResult): string | null {
  if (refund.status !== 'pending' || result.step === 'refund') return null;
  const found = result.refunds.find(({ id }) => id === refund.providerId);
  if (found) return `${found.id} has the unknown status ${found.rawStatus}`;
  const { name } = providerOf(refund.account);
  return rival
    ? `${rival.providerId} was made at ${name} meanwhile, so this one is not sent again; it may still land`
    : `${name} does not show it and it is too late to send again; it may still land`;
}
