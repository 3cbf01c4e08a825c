import {
  type Call,
  type ClientAction,
  notRun,
  type Outcome,
  type PaymentSnapshot,
  type ProviderError,
  providerOf,
  type ProviderPayment,
} from '#providers';
import { isFinal, type Payment } from '../lifecycle/payment.entity.js';
import {
  closingReason,
  nextPayment,
  nextStep,
  type RunOptions,
  type Step,
  type StepResult,
  survivesConflict,
  type SyncState,
} from '../lifecycle/payment.lifecycle.js';

/** A payment's row, and what one execution knows besides. */
export interface PaymentState {
  payment: Payment;
  sync: SyncState;
  options: RunOptions;
  /** From the provider's latest reply. */
  clientAction?: ClientAction;
  /** Set if the last step settled nothing, so that the next must wait. */
  error?: ProviderError;
}

export interface PlannedStep {
  step: Step;
  call?: Call;
}

/** With an outcome and no call, the step was held back by the check after a restore. */
export interface ExecutedStep extends PlannedStep {
  outcome?: Outcome<ProviderPayment>;
}

/** The lifecycle names the next step, and the connector the call that makes it. */
export function planStep(state: PaymentState, now: Date): PlannedStep | undefined {
  const { payment } = state;
  const step = nextStep(payment, state.sync, state.options, now);
  if (step === undefined) return undefined;
  if (step === 'close' || step === 'count_capture') return { step };
  return { step, call: providerOf(payment.account).payments.plan(step, snapshotOf(payment)) };
}

/**
 * The state after a step. `current` is the row if another commit has changed it since the step was
 * planned. `before` is the row to commit against, and is absent if the step's result must be dropped.
 */
export function applyStep(
  state: PaymentState,
  executed: ExecutedStep,
  now: Date,
  current?: Payment,
): { before?: Payment; next: PaymentState } {
  const { payment: planned, options } = state;
  const { action } = planned;
  const sent = executed.step === 'capture' && action?.kind === 'capture' ? action : undefined;
  const applyTo = (row: Payment): { result: StepResult; next: PaymentState } => {
    const { result, providerState } = interpret(executed, row, now);
    const sentResult = { ...result, sent };
    const payment = { ...nextPayment(row, sentResult, now), providerState };
    return { result: sentResult, next: stateAfter(executed, result, payment, options, now) };
  };

  const { result, next } = applyTo(planned);
  if (!current) return { before: planned, next };
  if (survivesConflict(result, current)) return { before: current, next: applyTo(current).next };
  const isInSync = isFinal(current);
  const error = isInSync ? undefined : next.error;
  return { next: { payment: current, options, sync: { isInSync }, error } };
}

function interpret(
  { step, call, outcome }: ExecutedStep,
  payment: Payment,
  now: Date,
): { result: StepResult; providerState: object | null } {
  const { providerState } = payment;
  if (step === 'count_capture') return { result: { step }, providerState };
  if (step === 'close' && !outcome) {
    return { result: { step, reason: closingReason(payment, now) }, providerState };
  }
  if (step === 'close' || !call || !outcome) {
    return { result: { step: 'read', fact: { kind: 'not_run' } }, providerState };
  }
  const reply = providerOf(payment.account).payments.interpret(call, outcome, snapshotOf(payment));
  return { result: { step, fact: reply.fact }, providerState: reply.providerState };
}

function stateAfter(
  { step, call, outcome }: ExecutedStep,
  result: StepResult,
  payment: Payment,
  options: RunOptions,
  now: Date,
): PaymentState {
  const state = (sync: SyncState, error?: ProviderError): PaymentState => ({
    payment,
    options,
    sync,
    error,
  });
  if (!outcome || !('fact' in result)) {
    return state({ isInSync: true, isSendCounted: step === 'count_capture' });
  }
  const { fact } = result;
  // The read that follows says why, and the row says when to try again.
  if (fact.kind === 'cancel_refused') return state({ isInSync: false });
  const isSameCallNext =
    planStep(state({ isInSync: true, isSendCounted: true }), now)?.call?.name === call?.name;
  if (outcome.kind !== 'ok') {
    const isDecisive = fact.kind === 'refused' && !isSameCallNext;
    return state({ isInSync: isDecisive }, isDecisive ? undefined : outcome);
  }
  const stalled = `the ${call?.name} was accepted, but the payment has not moved`;
  const next = state(
    { isInSync: fact.kind === 'observed' },
    isSameCallNext ? notRun(stalled) : undefined,
  );
  return fact.kind === 'observed' ? { ...next, clientAction: fact.payment.clientAction } : next;
}

function snapshotOf(payment: Payment): PaymentSnapshot {
  const { params, providerMetadata, providerId, providerState, confirmBy, action } = payment;
  return {
    operationId: action?.operationId ?? payment.operationId,
    params,
    providerMetadata,
    providerId,
    providerState,
    confirmBy,
    needsDeadline: payment.status === 'processing' && payment.providerDeadline === null,
    capture: action?.kind === 'capture' ? action : undefined,
  };
}
