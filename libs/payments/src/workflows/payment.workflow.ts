import { Injectable } from '@nestjs/common';
import { Clock, MINUTE_MS, newId } from '#core';
import { Operations, type Progress } from '#operations';
import { type ClientAction, ProviderException, Providers } from '#providers';
import { RestoreGuard } from '../restore-check/restore-guard.js';
import { type Backoff, resting, type Run, waitOut } from '../store/run.js';
import { PaymentStore } from '../store/payment.store.js';
import { restsUntil } from '../lifecycle/cancel-refusal.js';
import { CardTries } from './card-tries.js';
import {
  expiryOf,
  isCharging,
  isFinal,
  type Payment,
  waitsOnShopper,
} from '../lifecycle/payment.entity.js';
import { isNewTry, type News, nextPayment } from '../lifecycle/payment.lifecycle.js';
import {
  closingReason,
  type Errand,
  type Knowledge,
  needsRestoreCheck,
  nextStep,
  outlastsChange,
  type Step,
  weigh,
} from '../lifecycle/payment.steps.js';

export interface Advanced {
  payment: Payment;
  clientAction?: ClientAction;
  /** Why the run stopped short, if it did. */
  backoff?: Backoff;
}

interface Position {
  payment: Payment;
  knowledge: Knowledge;
  backoff?: Backoff;
}

/** The one door: requests, webhooks and the reconciler all move a payment through `advance`. */
@Injectable()
export class PaymentDriver {
  constructor(
    private readonly store: PaymentStore,
    private readonly providers: Providers,
    private readonly guard: RestoreGuard,
    private readonly tries: CardTries,
    private readonly operations: Operations,
    private readonly clock: Clock,
  ) {}

  /** Call, commit, call, commit, until the payment is final or has to wait. */
  async advance(
    start: Payment,
    run: Run,
    { justClaimed = false, replacing = false } = {},
  ): Promise<Advanced> {
    const errand = { operationId: run.operation?.id, replacing };
    let position: Position = {
      payment: start,
      knowledge: { inSync: justClaimed, sendIsCounted: justClaimed },
    };
    for (;;) {
      const { payment, knowledge, backoff } = position;
      if (backoff && !(await waitOut(backoff))) return { payment, backoff };
      const step = nextStep(payment, knowledge, errand, this.clock.now());
      if (step === 'rest') return { payment, clientAction: knowledge.clientAction };
      const news = await this.take(step, payment, run);
      if (run.operation && hasMissedItsStart(news)) {
        // Nothing happened, so nothing is recorded. The queue serves it in its order.
        await this.operations.queue.release(run.operation, { attempts: 0 });
        return { payment };
      }
      position = await this.record(payment, news, run, errand);
    }
  }

  /** The same, for callers that must know that Stripe answered. */
  async refresh(start: Payment, run: Run): Promise<Payment> {
    const { payment, backoff } = await this.advance(start, run);
    if (backoff) throw new ProviderException(backoff.error);
    return payment;
  }

  private async take(step: Exclude<Step, 'rest'>, payment: Payment, run: Run): Promise<News> {
    if (needsRestoreCheck(step, payment)) {
      const outcome = await this.guard.obstacle(payment.account, 'intents', run);
      // A capture's send has been counted, and must be closed as not run.
      const sent = step === 'capture' && payment.action?.kind === 'capture' && payment.action;
      if (outcome)
        return sent ? { step: 'capture', outcome, sent } : { step: 'check_restore', outcome };
    }
    const priority = isCharging(payment, this.clock.now())
      ? run.chargePriority(payment.createdAt)
      : run.priority;
    const provider = this.providers.payments(payment.account, priority);
    const { terms, action, confirmBy: notAfter } = payment;
    const intentId = payment.providerId ?? '';
    const key = `${action?.operationId ?? payment.operationId}:${step}:${payment.keyRound}`;
    switch (step) {
      case 'create':
        return {
          step,
          outcome: await provider.createIntent(terms, payment.tags, { key, notAfter }),
        };
      case 'confirm':
        return { step, outcome: await provider.confirmIntent(intentId, terms, { key, notAfter }) };
      case 'read': {
        const withCharge = payment.status === 'processing' && payment.providerDeadline === null;
        return { step, outcome: await provider.readIntent(intentId, { withCharge }) };
      }
      case 'cancel':
        // A fresh key each time: cancelling twice is harmless, a stored error would not be.
        return { step, outcome: await provider.cancelIntent(intentId, { key: newId(key) }) };
      case 'capture': {
        if (action?.kind !== 'capture') throw new Error(`${payment.id} has no open capture`);
        const outcome = await provider.captureIntent(intentId, action.amount, { key });
        return { step, outcome, sent: action };
      }
      case 'count_capture':
        return { step };
      case 'close':
        return { step, reason: closingReason(payment, this.clock.now()) };
    }
  }

  /** Commits the news, provided that the row is as it was before Stripe was asked. */
  private async record(before: Payment, news: News, run: Run, errand: Errand): Promise<Position> {
    const now = this.clock.now();
    const next = nextPayment(before, news, now);
    const { payment, alongside } = isNewTry(before, next)
      ? await this.tries.count(next, run)
      : { payment: next, alongside: undefined };
    const { knowledge, error } = weigh(news, payment);
    const backoff = error && run.backoff(error, now);
    // A look by someone with no lease, such as a polling browser, leaves no trace unless it finds news.
    if (!run.operation && news.step === 'read' && this.store.isSame(before, payment)) {
      return { payment: before, knowledge, backoff };
    }

    const isAtRest = nextStep(payment, knowledge, errand, now) === 'rest';
    const progress = backoff?.progress ?? (isAtRest ? restOf(payment, now) : run.goingOn(now));
    const note = run.note(news.step, 'outcome' in news ? news.outcome : undefined, detailOf(news));
    const committed = await this.store.commit({ before, payment, note, progress, alongside }, run);
    if (committed) return { payment: committed.payment, knowledge, backoff };

    run.overtaken();
    const current = await this.store.reloadAfterConflict(before);
    if (outlastsChange(news, current)) return this.record(current, news, run, errand);
    const inSync = isFinal(current);
    return { payment: current, knowledge: { inSync }, backoff: inSync ? undefined : backoff };
  }
}

function hasMissedItsStart(news: News): boolean {
  return news.step === 'create' && news.outcome.kind === 'not_run' && !!news.outcome.missedTurn;
}

function restOf(payment: Payment, now: Date): Progress {
  const { status, action, cancelRefusal } = payment;
  // Leave dueAt alone: the capture operation schedules its own retries.
  if (isFinal(payment) || (action?.kind === 'capture' && status !== 'processing')) return {};
  const expiry = waitsOnShopper(payment) ? expiryOf(payment) : undefined;
  return resting(payment.createdAt, now, {
    shortestMs: status === 'requires_capture' ? MINUTE_MS : undefined,
    latest: restsUntil(cancelRefusal, now) ?? expiry,
  });
}

function detailOf(news: News): string | undefined {
  if (news.step === 'close') return news.reason;
  return 'outcome' in news && news.outcome.kind === 'ok' ? news.outcome.value.status : undefined;
}
