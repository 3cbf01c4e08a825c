import { after } from '#core';
import {
  type Fact,
  type Failure,
  type Goal,
  isConfirmedByServer,
  type PaymentStage,
  type ProviderPayment,
} from '#providers';
import { refusalAfterRead, refusedAgain, refusedUntil } from './cancel-refusal.js';
import {
  canBeCharged,
  type Capture,
  type ClosingReason,
  expiryOf,
  hasExpired,
  isClosed,
  isFinal,
  isFinished,
  mustClose,
  openCapture,
  type Payment,
  waitsOnShopper,
} from './payment.entity.js';
import { differenceFrom, flagged, mayBePaidTwice } from './payment.flags.js';
import { emailsOf } from './searchable-email.js';
import { afterFailedSend, provesFailure, withCaptureSend } from './send-count.js';

/** A goal for the connector, or one of two steps that are only a commit. */
export type Step = Goal | 'close' | 'count_capture';

export interface StepResult {
  step: Step;
  /** Absent if the step was only a commit. */
  fact?: Fact;
  /** For a capture: the capture as it was when this send was counted. */
  sent?: Capture;
}

/** What an execution knows beyond the row. */
export interface SyncState {
  /** The row shows the provider's latest reply, with no unclear call since. */
  isInSync: boolean;
  /** This execution committed the count for the capture's next send. */
  isSendCounted?: boolean;
}

export interface RunOptions {
  /** The operation that is being run. Only a capture's own executions send it. */
  operationId?: string;
  /** A newer payment or token wants the reference. */
  isReplaced?: boolean;
  /** How long a shopper's approval may take to be charged. */
  chargeWindowMs: number;
}

type Phase = 'open' | 'closing' | 'closed' | 'succeeded';
type Transition = (payment: Payment, seen: ProviderPayment, now: Date, windowMs: number) => Payment;

/** Where a payment goes, by its own phase and by the stage that the provider reports. */
// prettier-ignore
const TRANSITIONS: Record<PaymentStage, Record<Phase, Transition>> = {
  unpaid:          { open: awaitCard,    closing: keepClosing,   closed: stay, succeeded: stay },
  action_required: { open: awaitShopper, closing: reopenVoucher, closed: stay, succeeded: stay },
  approved:        { open: charge,       closing: keepClosing,   closed: stay, succeeded: stay },
  authorized:      { open: authorize,    closing: keepClosing,   closed: flag, succeeded: stay },
  processing:      { open: awaitBank,    closing: awaitBank,     closed: flag, succeeded: stay },
  captured:        { open: succeed,      closing: succeed,       closed: flag, succeeded: stay },
  declined:        { open: decline,      closing: keepClosing,   closed: stay, succeeded: stay },
  failed_for_good: { open: end,          closing: end,           closed: stay, succeeded: stay },
};

const NOT_CHARGED: Failure = {
  code: 'charge_window_expired',
  decline_code: null,
  message: 'The payment could not be completed in time. Nothing was charged.',
};

/** What to do next. Gives nothing if the payment is final or has to wait. */
export function nextStep(
  payment: Payment,
  { isInSync, isSendCounted }: SyncState,
  { operationId, isReplaced }: RunOptions,
  now: Date,
): Step | undefined {
  const { status, closing, action } = payment;
  const isToClose = mustClose(payment, now) || (isReplaced && waitsOnShopper(payment));
  // It takes no call, so the provider's outage does not keep the reference.
  if (isToClose && !isFinal(payment) && !canBeCharged(payment)) return 'close';
  if (payment.providerId === null) return isFinal(payment) ? undefined : 'pay';
  if (!isInSync) return 'read';
  if (isFinished(payment) || status === 'processing') return undefined;
  if (refusedUntil(payment.cancelRefusal, now)) return undefined;
  if (closing || isClosed(payment)) return 'cancel';
  if (action) {
    if (action.operationId !== operationId) return undefined;
    return isSendCounted ? 'capture' : 'count_capture';
  }
  if (isToClose) return 'close';
  return status === 'pending' ? 'pay' : undefined;
}

/** The payment after a step. */
export function nextPayment(
  payment: Payment,
  { step, fact, sent }: StepResult,
  now: Date,
  chargeWindowMs: number,
): Payment {
  const capture = openCapture(payment);
  if (!fact) {
    if (step === 'close') return close(payment, closingReason(payment, now));
    return capture ? { ...payment, action: withCaptureSend(capture, now) } : payment;
  }
  if (fact.kind === 'observed') return observe(payment, fact.payment, now, chargeWindowMs);
  if (fact.kind === 'outdated' || isFinished(payment)) return payment;
  if (fact.kind === 'cancel_refused') {
    return { ...payment, cancelRefusal: refusedAgain(payment.cancelRefusal, now) };
  }
  if (step === 'pay' && fact.kind === 'refused') return close(payment, 'declined', fact.failure);
  if (!sent || capture?.operationId !== sent.operationId) return payment;
  const action = afterFailedSend(capture, sent.sends, fact);
  return provesFailure(fact, action)
    ? { ...payment, action: null, failure: fact.failure }
    : { ...payment, action };
}

/**
 * Whether a result still holds after another commit has changed the row. A final stage does, and so
 * does what became of a counted send. Anything else may be older than that commit.
 */
export function survivesConflict({ fact, sent }: StepResult, current: Payment): boolean {
  if (!fact || fact.kind === 'outdated') return false;
  if (fact.kind !== 'observed') return !!sent && sent.operationId === current.action?.operationId;
  if (fact.payment.id !== current.providerId) return false;
  if (fact.payment.stage === 'captured') return current.status !== 'succeeded';
  return fact.payment.stage === 'failed_for_good' && !isFinal(current);
}

/** Takes in what the provider shows. A payment with no provider id yet gets this one, for good. */
export function observe(payment: Payment, seen: ProviderPayment, now: Date, windowMs = 0): Payment {
  const transition = TRANSITIONS[seen.stage][phaseOf(payment)];
  if (isFinal(payment)) return transition(payment, seen, now, windowMs);
  const difference = differenceFrom(payment, seen) ?? seen.flag;
  // A reply without the charge does not give the deadline.
  const keepsDeadline = seen.stage === 'processing' && payment.status === 'processing';
  const updated = {
    ...(difference ? flagged(payment, difference, now) : payment),
    providerId: payment.providerId ?? seen.id,
    chargeId: seen.chargeId ?? payment.chargeId,
    paymentMethod: seen.paymentMethod ?? payment.paymentMethod,
    methodDetails: seen.methodDetails ?? payment.methodDetails,
    ...emailsOf(payment, seen),
    captureBefore: seen.captureBefore ?? payment.captureBefore,
    providerDeadline: seen.deadline ?? (keepsDeadline ? payment.providerDeadline : null),
    cancelRefusal: refusalAfterRead(payment.cancelRefusal, seen.status),
  };
  return transition(updated, seen, now, windowMs);
}

/**
 * A payment that cannot be charged, as with no provider id, ends here. Otherwise a call may still be
 * on its way: the payment ends only when its connector reports `failed_for_good`.
 */
export function close(payment: Payment, reason: ClosingReason, failure?: Failure): Payment {
  const closing = payment.closing ?? reason;
  const cause = failure ?? (closing === 'not_charged' ? NOT_CHARGED : payment.failure);
  const next = { ...payment, closing, failure: cause };
  return canBeCharged(payment) ? next : closed(next);
}

/**
 * For a payment with nothing sent. It may be, or repeat, one that a restore has lost. So it only gives
 * up its reference, and its workflow ends it once the checks of both providers have passed.
 */
export function giveWay(payment: Payment): Payment {
  return { ...payment, closing: payment.closing ?? 'replaced', claimsReference: null };
}

function closingReason(payment: Payment, now: Date): ClosingReason {
  if (payment.status === 'pending') return 'not_charged';
  return now >= expiryOf(payment) ? 'expired' : 'replaced';
}

function phaseOf(payment: Payment): Phase {
  if (payment.status === 'succeeded') return 'succeeded';
  if (isClosed(payment)) return 'closed';
  return payment.closing ? 'closing' : 'open';
}

function closed(payment: Payment): Payment {
  const hasFailed = payment.closing === 'declined' || payment.closing === 'not_charged';
  return { ...payment, status: hasFailed ? 'failed' : 'canceled', action: null };
}

/** `unpaid` covers "not tried yet", "declined" and "the shopper may try again". */
function awaitCard(payment: Payment, seen: ProviderPayment): Payment {
  if (differenceFrom(payment, seen)) return close(payment, 'altered');
  const failure = seen.lastFailure;
  const shopperCanRetry =
    payment.authorizedAt === null &&
    (waitsOnShopper(payment) || !isConfirmedByServer(payment.params));
  if (shopperCanRetry) return { ...payment, status: 'requires_payment_method', failure };
  if (payment.status === 'pending' && !failure) return payment;
  return close({ ...payment, status: 'pending' }, 'declined', failure ?? NOT_CHARGED);
}

function awaitShopper(payment: Payment, seen: ProviderPayment, now: Date): Payment {
  const voucher = payableVoucher(payment, seen, now);
  if (voucher) return voucher;
  if (differenceFrom(payment, seen)) return close(payment, 'altered');
  return { ...payment, status: 'requires_action', failure: seen.lastFailure };
}

/** The charge window opens again. This commit is what allows the calls. */
function charge(payment: Payment, seen: ProviderPayment, now: Date, windowMs: number): Payment {
  if (differenceFrom(payment, seen)) return close(payment, 'altered');
  if (payment.status === 'pending' || hasExpired(payment, now)) return payment;
  const window = { approvedAt: now, confirmBy: after(now, windowMs) };
  return { ...payment, ...window, status: 'pending', failure: null };
}

function decline(payment: Payment, { lastFailure }: ProviderPayment): Payment {
  return close(keepClosing(payment), 'declined', lastFailure ?? NOT_CHARGED);
}

function authorize(payment: Payment, _seen: ProviderPayment, now: Date): Payment {
  const authorizedAt = payment.authorizedAt ?? now;
  return { ...payment, status: 'requires_capture', failure: null, authorizedAt };
}

function awaitBank(payment: Payment): Payment {
  return { ...payment, status: 'processing' };
}

/** Records what moved, even if that is not what was asked for. */
function succeed(payment: Payment, seen: ProviderPayment, now: Date): Payment {
  const paid = { amountCaptured: seen.amountReceived, currency: seen.currency, succeededAt: now };
  const hasGivenWay = payment.claimsReference === null && payment.origin === 'api';
  const marked = hasGivenWay ? flagged(payment, mayBePaidTwice(seen), now) : payment;
  return { ...marked, ...paid, status: 'succeeded', failure: null, closing: null, action: null };
}

function end(payment: Payment, { expired, lastFailure: failure }: ProviderPayment): Payment {
  const wasDeclined = payment.status === 'processing' && failure && !payment.closing;
  if (wasDeclined) return closed({ ...payment, closing: 'declined', failure });
  return closed({ ...payment, closing: payment.closing ?? (expired ? 'expired' : null) });
}

/** A cancel may be on its way, so no other progress can be promised to the merchant. */
function keepClosing(payment: Payment): Payment {
  return payment.status === 'processing' ? { ...payment, status: 'pending' } : payment;
}

function reopenVoucher(payment: Payment, seen: ProviderPayment, now: Date): Payment {
  return payableVoucher(payment, seen, now) ?? keepClosing(payment);
}

/** A voucher that cannot be cancelled can be paid until its deadline, so its payment stays open. */
function payableVoucher(
  payment: Payment,
  { deadline }: ProviderPayment,
  now: Date,
): Payment | undefined {
  if (!payment.cancelRefusal || !deadline || deadline <= now) return undefined;
  const cancelRefusal = { ...payment.cancelRefusal, untilMs: deadline.getTime() };
  const reopened = { failure: null, closing: null, action: null, cancelRefusal };
  return { ...payment, ...reopened, status: 'requires_action' };
}

/** A final status never changes, so a provider that contradicts it is put before a person. */
function flag(payment: Payment, { id, status }: ProviderPayment, now: Date): Payment {
  return flagged(payment, `Recorded as ${payment.status}, but ${id} is ${status}`, now);
}

function stay(payment: Payment): Payment {
  return payment;
}
