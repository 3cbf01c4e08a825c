import { CodedError } from '#core';
import { hasMetSetback, NO_SENDS, withSend } from './send-count.js';
import { hasStandingVoucher, isFinal, type Payment } from './payment.entity.js';
import { standingVoucher } from '../responses/payment.dto.js';

/** Opens a capture, or throws the reason why not. */
export function withCapture(
  payment: Payment,
  operationId: string,
  amount = payment.amount,
): Payment {
  refuseIfBusy(payment);
  if (payment.status !== 'requires_capture' || payment.closing) {
    const detail = `Only a payment in requires_capture can be captured; this one is ${payment.status}`;
    throw new CodedError('payment_not_capturable', detail);
  }
  if (amount > payment.amount) {
    const detail = `At most ${payment.amount} can be captured`;
    throw new CodedError('amount_exceeds_capturable', detail, {
      amount_capturable: payment.amount,
    });
  }
  // The claim is the commit before the first send.
  const action = withSend({ kind: 'capture', operationId, amount, ...NO_SENDS } as const);
  return { ...payment, action, keyRound: 0, failure: null };
}

/** Opens a cancel, or throws the reason why not. */
export function withCancel(payment: Payment, operationId: string, now: Date): Payment {
  // The intent is either captured or cancelled, never both, so a capture that is stuck can be overtaken.
  const { action } = payment;
  const supersedes = action?.kind === 'capture' && hasMetSetback(action) ? action : undefined;
  if (!supersedes) refuseIfBusy(payment);
  if (hasStandingVoucher(payment)) {
    const { detail, free_at } = standingVoucher(payment, now);
    throw new CodedError('payment_not_cancelable', detail, { free_at });
  }
  if (isFinal(payment) || payment.status === 'processing' || payment.closing) {
    const state = payment.closing && !isFinal(payment) ? 'already closing' : payment.status;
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
