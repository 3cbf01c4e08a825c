import { notRun, type ClientAction, type ProviderError } from '#providers';
import { restsUntil } from './cancel-refusal.js';
import {
  type ClosingReason,
  expiryOf,
  isFinal,
  type Payment,
  waitsOnShopper,
} from './payment.entity.js';
import { isCurrent, isFinalIntent, isRefusedCancel, type News } from './payment.lifecycle.js';

export type Step = Exclude<News['step'], 'check_restore'> | 'rest';

/** What a run knows beyond the row. */
export interface Knowledge {
  /** The row reflects Stripe's latest answer, with no unclear call since. */
  inSync: boolean;
  /** From that answer. */
  clientAction?: ClientAction;
  /** This run committed the count for the capture's next send. */
  sendIsCounted?: boolean;
}

/** What a run is there for, beyond bringing the payment up to date. */
export interface Errand {
  /** The operation that it was begun for. Only a capture's own runs send it. */
  operationId?: string;
  /** Something newer wants the reference. */
  replacing?: boolean;
}

/** What to do next for a payment. */
export function nextStep(payment: Payment, knowledge: Knowledge, errand: Errand, now: Date): Step {
  const inWindow = now < payment.confirmBy;
  if (payment.providerId === null) {
    if (isFinal(payment)) return 'rest';
    return inWindow && !payment.closing ? 'create' : 'close';
  }
  if (!knowledge.inSync) return 'read';
  if (isFinal(payment) || payment.status === 'processing') return 'rest';
  if (restsUntil(payment.cancelRefusal, now)) return 'rest';
  if (payment.closing) return 'cancel';
  if (payment.action) {
    if (payment.action.operationId !== errand.operationId) return 'rest';
    return knowledge.sendIsCounted ? 'capture' : 'count_capture';
  }
  if (payment.status === 'pending') return inWindow ? 'confirm' : 'close';
  const isUnwanted = errand.replacing === true || now >= expiryOf(payment);
  return waitsOnShopper(payment) && isUnwanted ? 'close' : 'rest';
}

/** A step that could be wrong if the database had lost something: it charges, or says "not charged". */
export function needsRestoreCheck(step: Step, payment: Payment): boolean {
  return payment.providerId === null || step === 'confirm' || step === 'capture';
}

/** Why a payment whose next step is `close` is being closed. */
export function closingReason(payment: Payment, now: Date): ClosingReason {
  if (payment.status === 'pending') return 'not_charged';
  return now >= expiryOf(payment) ? 'expired' : 'replaced';
}

/**
 * Weighs a step, given the payment that it led to. `error` is set if it settled nothing, and the
 * run must back off before its next call.
 */
export function weigh(
  news: News,
  payment: Payment,
): { knowledge: Knowledge; error?: ProviderError } {
  if (!('outcome' in news)) {
    return { knowledge: { inSync: true, sendIsCounted: news.step === 'count_capture' } };
  }
  const { step, outcome } = news;
  const hasMoved = hasMovedPast(step, payment);
  // The read that follows says why, and the row says when to try again.
  if (isRefusedCancel(news)) return { knowledge: { inSync: false } };
  if (outcome.kind !== 'ok') {
    const isDecisive = outcome.kind === 'refused' && hasMoved;
    return { knowledge: { inSync: isDecisive }, error: isDecisive ? undefined : outcome };
  }
  // An intent cannot have changed since its create, as nobody could reach it before the attach.
  const inSync = step === 'create' || isCurrent(outcome);
  const knowledge = { inSync, clientAction: inSync ? outcome.value.clientAction : undefined };
  if (hasMoved || step === 'read') return { knowledge };
  return { knowledge, error: notRun(`the ${step} was accepted, but the intent has not moved`) };
}

/** Whether the payment no longer calls for the step that was just taken. */
function hasMovedPast(step: News['step'], payment: Payment): boolean {
  if (step === 'read') return false;
  if (isFinal(payment) || payment.status === 'processing') return true;
  if (step === 'create') return payment.providerId !== null;
  if (step === 'confirm') return payment.status !== 'pending' || payment.closing !== null;
  return step === 'capture' && payment.action === null;
}

/** Final news holds however the row has changed meanwhile, and so does the fate of a counted send. */
export function outlastsChange(news: News, current: Payment): boolean {
  if (!('outcome' in news) || news.step === 'create') return false;
  if (news.outcome.kind !== 'ok') {
    return news.step === 'capture' && current.action?.operationId === news.sent.operationId;
  }
  const intent = news.outcome.value;
  if (intent.id !== current.providerId) return false;
  const agrees = intent.status === 'succeeded' ? current.status === 'succeeded' : isFinal(current);
  return isFinalIntent(intent) && !agrees;
}
