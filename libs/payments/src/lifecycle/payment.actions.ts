import { after, CodedError } from '#core';
import type { Operation } from '#operations';
import { providerOf } from '#providers';
import {
  hasStandingVoucher,
  isFinal,
  type Payment,
  standingVoucher,
  statusInWords,
} from './payment.entity.js';
import { searchableEmail } from './searchable-email.js';
import { hasFailedSend, NO_SENDS, withCaptureSend } from './send-count.js';

export function newPayment(
  operation: Operation,
  order: Pick<Payment, 'account' | 'params' | 'providerMetadata' | 'tokenExpiresAt'>,
  limits: { chargeWindowMs: number; shopperWaitMs: number },
): Payment {
  const { account, params, providerMetadata, tokenExpiresAt } = order;
  const { createdAt } = operation;
  const { longestShopperWaitMs } = providerOf(account).payments;
  return {
    id: operation.subjectId,
    version: 0,
    nonce: 0,
    tenantId: operation.tenantId,
    account,
    operationId: operation.id,
    origin: 'api',
    status: 'pending',
    amount: params.amount,
    currency: params.currency,
    amountCaptured: 0,
    amountRefunded: 0,
    amountReserved: 0,
    reference: params.reference ?? null,
    claimsReference: 1,
    params,
    providerMetadata,
    providerId: null,
    chargeId: null,
    paymentMethod: params.payment_method ?? null,
    methodDetails: null,
    customer: params.customer ?? null,
    email: searchableEmail(params.receipt_email),
    billingEmail: null,
    failure: null,
    providerState: null,
    keyRound: 0,
    closing: null,
    cancelRefusal: null,
    action: null,
    disputeStatus: null,
    amountDisputed: null,
    flag: null,
    confirmBy: after(createdAt, limits.chargeWindowMs),
    expiresAt: after(createdAt, Math.min(limits.shopperWaitMs, longestShopperWaitMs)),
    providerDeadline: null,
    tokenExpiresAt,
    failedTries: 0,
    approvedAt: null,
    authorizedAt: null,
    captureBefore: null,
    succeededAt: null,
    booksFrom: null,
    flaggedAt: null,
    erasedAt: null,
    hasPersonalData: true,
    createdAt,
  };
}

/** Opens a capture, or throws the reason why not. */
export function withCapture(
  payment: Payment,
  operationId: string,
  now: Date,
  amount = payment.amount,
): Payment {
  refuseIfBusy(payment);
  if (payment.status !== 'requires_capture' || payment.closing) {
    const detail = `Only a payment in requires_capture can be captured; this one is ${statusInWords(payment)}`;
    throw new CodedError('payment_not_capturable', detail);
  }
  if (amount > payment.amount) {
    const detail = `At most ${payment.amount} can be captured`;
    throw new CodedError('amount_exceeds_capturable', detail, {
      amount_capturable: payment.amount,
    });
  }
  providerOf(payment.account).payments.validateCapture?.(amount, payment.currency);
  // The claim counts the first send.
  const action = withCaptureSend({ kind: 'capture', operationId, amount, ...NO_SENDS }, now);
  return { ...payment, action, keyRound: 0, failure: null };
}

/** Opens a cancel, or throws the reason why not. */
export function withCancel(payment: Payment, operationId: string, now: Date): Payment {
  // The provider captures or cancels, never both, so a cancel may overtake a capture that is stuck.
  const { action } = payment;
  const supersedes = action?.kind === 'capture' && hasFailedSend(action) ? action : undefined;
  if (!supersedes) refuseIfBusy(payment);
  if (hasStandingVoucher(payment)) {
    const { detail, free_at } = standingVoucher(payment, now);
    throw new CodedError('payment_not_cancelable', detail, { free_at });
  }
  if (isFinal(payment) || payment.status === 'processing' || payment.closing) {
    const state = payment.closing && !isFinal(payment) ? 'already closing' : statusInWords(payment);
    const detail = `A payment can be cancelled while pending, requires_payment_method, requires_action or requires_capture; this one is ${state}`;
    const advice = payment.status === 'succeeded' ? ', so refund it instead' : '';
    throw new CodedError('payment_not_cancelable', detail + advice);
  }
  return { ...payment, action: { kind: 'cancel', operationId, supersedes }, closing: 'requested' };
}

function refuseIfBusy({ action }: Payment): void {
  if (action) {
    const detail = `A ${action.kind} is still open; try again when its outcome is known`;
    throw new CodedError('operation_in_progress', detail);
  }
}
