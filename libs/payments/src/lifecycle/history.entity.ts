import { Entity } from 'typeorm';
import { ExactColumn, IntegerColumn, TextColumn, TimeColumn } from '#db';
import type { Actor, Execution, Operation } from '#operations';
import type { Outcome } from '#providers';
import type { PaymentStatus } from './payment.entity.js';

/** One commit to a payment: who tried what, what came of it, and the status that it left. */
@Entity('payment_history')
export class HistoryEntry {
  @ExactColumn({ primary: true }) paymentId!: string;
  @IntegerColumn({ primary: true }) version!: number;
  @ExactColumn({ nullable: true }) operationId!: string | null;
  @ExactColumn() actor!: Actor;
  @ExactColumn() step!: string;
  @ExactColumn() result!: 'ok' | 'refused' | 'not_run' | 'unknown';
  @TextColumn({ nullable: true }) detail!: string | null;
  @ExactColumn({ nullable: true }) providerRequestId!: string | null;
  @ExactColumn() status!: PaymentStatus;
  /** Random, so that a writer can recognise its own row. */
  @IntegerColumn() nonce!: number;
  @TimeColumn() createdAt!: Date;
}

export type HistoryNote = Omit<
  HistoryEntry,
  'paymentId' | 'version' | 'status' | 'nonce' | 'createdAt'
>;

/** An outcome that is an error gives its reason in place of `detail`. */
export function noteOf(
  { actor, operation }: Pick<Execution, 'actor' | 'operation'>,
  step: string,
  detail?: string,
  outcome?: Outcome<unknown>,
): HistoryNote {
  return {
    operationId: operation?.id ?? null,
    actor,
    step,
    result: outcome?.kind ?? 'ok',
    detail: (outcome && outcome.kind !== 'ok' ? outcome.reason : detail) ?? null,
    providerRequestId: outcome?.requestId ?? null,
  };
}

export function claimNote(operation: Operation): HistoryNote {
  return noteOf({ actor: 'request', operation }, 'claim', operation.kind);
}
