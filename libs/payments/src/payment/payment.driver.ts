import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Clock, MINUTE_MS, newId, SECOND_MS } from '#core';
import type { Progress } from '#idempotency';
import { type Prompt, Providers } from '#provider';
import { resting, type Run } from '../run.js';
import { PaymentStore } from '../store/payment.store.js';
import { isFinal, type Payment, waitsOnShopper } from './payment.entity.js';
import {
  closingReason,
  isCurrent,
  isFinalIntent,
  type Knowledge,
  type News,
  nextPayment,
  nextStep,
  type Step,
} from './payment.state.js';

const FIRST_LOOK_MS = 5 * SECOND_MS;
const FIRST_LOOK_AT_HOLD_MS = MINUTE_MS;

export interface Advanced {
  payment: Payment;
  prompt: Prompt | undefined;
}

interface Position {
  payment: Payment;
  knowledge: Knowledge;
  /** Set when the last call settled nothing: how long to wait, or `stop` to leave it to the queue. */
  pause?: number | 'stop';
}

/** The one door: requests, webhooks and the reconciler all move a payment through `advance`. */
@Injectable()
export class PaymentDriver {
  constructor(
    private readonly store: PaymentStore,
    private readonly providers: Providers,
    private readonly clock: Clock,
  ) {}

  /** Call, commit, call, commit, until the payment is final or has to wait. */
  async advance(payment: Payment, run: Run, knowledge: Knowledge): Promise<Advanced> {
    let position: Position = { payment, knowledge };
    let prompt: Prompt | undefined;
    let step = nextStep(payment, knowledge, this.clock.now());
    while (step !== 'rest') {
      const news = await this.take(step, position.payment, run);
      if ('outcome' in news && news.outcome.kind === 'ok') prompt = news.outcome.value.prompt;
      position = await this.record(position, news, run);
      if (position.pause === 'stop') break;
      if (position.pause !== undefined) await sleep(position.pause);
      step = nextStep(position.payment, position.knowledge, this.clock.now());
    }
    return { payment: position.payment, prompt };
  }

  /** Advances from a fresh look at the intent. Throws if Stripe gave no clear answer. */
  async refresh(payment: Payment, run: Run): Promise<Payment> {
    const advanced = await this.advance(payment, run, { inSync: false });
    if (run.error) throw new Error(`Stripe did not answer: ${run.error}`);
    return advanced.payment;
  }

  private async take(step: Exclude<Step, 'rest'>, payment: Payment, run: Run): Promise<News> {
    const provider = this.providers.payments(payment.account, run.lane);
    const { terms, action, confirmBy: notAfter } = payment;
    const intentId = payment.providerId ?? '';
    const key = `${action?.operationId ?? payment.operationId}:${step}:${payment.keyRound}`;
    switch (step) {
      case 'create':
        return { step, outcome: await provider.createIntent(terms, payment.tags, { key }) };
      case 'confirm':
        return { step, outcome: await provider.confirmIntent(intentId, terms, { key, notAfter }) };
      case 'read':
        return { step, outcome: await provider.readIntent(intentId) };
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
  private async record(from: Position, news: News, run: Run): Promise<Position> {
    const now = this.clock.now();
    const before = from.payment;
    const payment = nextPayment(before, news, now);
    const knowledge = learn(from.knowledge, payment, news);
    const { progress, pause } = plan(payment, knowledge, news, run, now);
    const outcome = 'outcome' in news ? news.outcome : undefined;

    // A look by someone with no lease, such as a polling browser, leaves no trace unless it finds news.
    if (!run.operation && news.step === 'read' && this.store.isSame(before, payment)) {
      return { payment: before, knowledge, pause };
    }
    const note = run.note(news.step, outcome, detailOf(news));
    const committed = await this.store.commit({ before, payment, note, progress }, run);
    if (committed) return { payment: committed, knowledge, pause };

    run.overtaken();
    const current = await this.store.reloadAfterConflict(before);
    const reloaded = {
      payment: current,
      knowledge: { inSync: isFinal(current), replacing: knowledge.replacing },
    };
    if (outlastsChange(news, current)) return this.record(reloaded, news, run);
    // An unclear call still calls for a pause, and the run that overtook this one carries on.
    return { ...reloaded, pause: isFinal(current) || pause === 'stop' ? undefined : pause };
  }
}

/** The reason to wait before the next call, if this one settled nothing. */
function setbackOf(payment: Payment, news: News): string | undefined {
  if (!('outcome' in news) || news.outcome.kind === 'ok') return undefined;
  const wasDecisive =
    news.outcome.kind === 'refused' &&
    (news.step === 'create' ||
      news.step === 'confirm' ||
      (news.step === 'capture' && !payment.action));
  return wasDecisive ? undefined : news.outcome.reason;
}

function learn({ replacing, inSync }: Knowledge, payment: Payment, news: News): Knowledge {
  if (!('outcome' in news)) {
    return { replacing, inSync, maySendCapture: news.step === 'count_capture' };
  }
  const { step, outcome } = news;
  if (outcome.kind !== 'ok') {
    // After a decline the next step is to cancel, whatever the intent looks like.
    return { replacing, inSync: step === 'confirm' && payment.closing !== null };
  }
  return { replacing, inSync: step === 'create' || isCurrent(outcome) };
}

/** Decides the operation's place in the queue, to commit along with the news. */
function plan(
  payment: Payment,
  knowledge: Knowledge,
  news: News,
  run: Run,
  now: Date,
): { progress: Progress; pause?: Position['pause'] } {
  const setback = setbackOf(payment, news) ?? stallOf(payment, news);
  if (setback !== undefined) {
    const { progress, retryInMs } = run.backingOff(setback, now);
    return { progress, pause: retryInMs ?? 'stop' };
  }
  if (nextStep(payment, knowledge, now) !== 'rest') return { progress: run.goingOn(now) };
  const shortestMs = payment.status === 'requires_capture' ? FIRST_LOOK_AT_HOLD_MS : FIRST_LOOK_MS;
  const latest = waitsOnShopper(payment) ? payment.expiresAt : undefined;
  return { progress: resting(payment.createdAt, now, shortestMs, latest) };
}

/** A call that Stripe accepted and that still moved nothing must not be repeated in a tight loop. */
function stallOf(payment: Payment, news: News): string | undefined {
  if (!('outcome' in news) || news.outcome.kind !== 'ok') return undefined;
  if (isFinal(payment) || payment.status === 'processing') return undefined;
  const isStalled =
    news.step === 'confirm'
      ? payment.status === 'pending' && !payment.closing
      : news.step === 'cancel' || news.step === 'capture';
  return isStalled ? `the ${news.step} was accepted, but the intent has not moved` : undefined;
}

/** Final news holds however the row has changed, and so does the fate of a counted capture. */
function outlastsChange(news: News, current: Payment): boolean {
  if (!('outcome' in news) || news.step === 'create') return false;
  if (news.outcome.kind !== 'ok') return news.step === 'capture' && current.action !== null;
  const intent = news.outcome.value;
  const agrees = intent.status === 'succeeded' ? current.status === 'succeeded' : isFinal(current);
  return isFinalIntent(intent) && !agrees;
}

function detailOf(news: News): string | undefined {
  if (news.step === 'close') return news.reason;
  return 'outcome' in news && news.outcome.kind === 'ok' ? news.outcome.value.status : undefined;
}
