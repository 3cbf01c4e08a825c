import { hash } from 'node:crypto';
import type { Book } from '#ledger';
import type { Calendar } from '../calendar/calendar.js';
import { explain, type ExceptionKind } from '../matching/causes.js';
import type { Exception, ExceptionStatus, TrailAction, TrailEntry } from './exception.entity.js';
import type { Side } from '../matching/finding.js';

export const EXCEPTION_ACTIONS = ['check', 'link', 'unlink', 'accept', 'book', 'release'] as const;
export type ExceptionAction = (typeof EXCEPTION_ACTIONS)[number];

export interface ExceptionView {
  id: string;
  object: 'exception';
  account: string;
  kind: ExceptionKind;
  status: ExceptionStatus;
  at_stake: number;
  currency: string;
  payment_id: string | null;
  payout_id: string | null;
  day: string;
  ours: Side | null;
  theirs: Side | null;
  likely_cause: string;
  next_step: string;
  actions: ExceptionAction[];
  sha256: string;
  opened_at: string;
  closed_at: string | null;
  age_seconds: number;
}

/** The open exceptions of one kind and currency. */
export interface Stake {
  kind: ExceptionKind;
  currency: string;
  count: number;
  at_stake: number;
}

export interface TrailView {
  action: TrailAction;
  actor: string;
  detail: string | null;
  created_at: string;
}

/** A link that a person made, between the row and the record of this exception. */
export interface LinkView {
  row_id: string;
  record_id: string;
  /** What is still open between the two, such as a difference in amount. */
  open_exception_id: string | null;
}

export interface ExceptionDetail extends ExceptionView {
  /** Where its row stands, if finance can name its book. */
  book: Book | null;
  link: LinkView | null;
  trail: TrailView[];
}

export function actionsOf({ status, kind, cause }: Exception): ExceptionAction[] {
  if (status === 'waiting') return ['check'];
  // Accepting it would leave the amount reserved for good, with nobody looking.
  if (cause === 'refund_unexplained' && status === 'open') return ['check', 'release'];
  if (status !== 'open') return [];
  if (kind === 'changed') return ['accept'];
  const isLinkable = kind === 'missing_here' || kind === 'missing_at_stripe';
  return isLinkable ? ['check', 'link', 'accept'] : ['check', 'accept'];
}

/** Of what a decision rests on. A note is left out where it changes with each retry. */
export function sha256Of({ kind, cause, atStake, currency, ours, theirs }: Exception): string {
  const sides = [ours, theirs].map((side) => [side?.id, side?.amount, side?.currency]);
  const note = kind === 'flagged' ? ours?.note : null;
  return hash('sha256', JSON.stringify([cause, atStake, currency, sides, note]));
}

export function exceptionView(exception: Exception, now: Date, calendar: Calendar): ExceptionView {
  const { openedAt, closedAt } = exception;
  const { likelyCause, nextStep } = explain(exception.cause, exception.account);
  return {
    id: exception.id,
    object: 'exception',
    account: exception.account,
    kind: exception.kind,
    status: exception.status,
    at_stake: exception.atStake,
    currency: exception.currency,
    payment_id: exception.paymentId,
    payout_id: exception.cause.startsWith('payout_') ? exception.recordId : null,
    day: calendar.dayOf(exception.occurredAt),
    ours: exception.ours,
    theirs: exception.theirs,
    likely_cause: likelyCause,
    next_step: nextStep,
    actions: actionsOf(exception),
    sha256: sha256Of(exception),
    opened_at: openedAt.toISOString(),
    closed_at: closedAt?.toISOString() ?? null,
    age_seconds: Math.max(0, Math.floor(((closedAt ?? now).getTime() - openedAt.getTime()) / 1000)),
  };
}

export function trailView({ action, actor, detail, createdAt }: TrailEntry): TrailView {
  return { action, actor, detail, created_at: createdAt.toISOString() };
}
