import { CAUSES, type ExceptionKind } from './causes.js';
import type { Exception, ExceptionStatus, TrailAction, TrailEntry } from './exception.entity.js';
import type { Side } from './finding.js';

export const EXCEPTION_ACTIONS = ['check', 'link', 'accept', 'release'] as const;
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
  ours: Side | null;
  theirs: Side | null;
  likely_cause: string;
  next_step: string;
  actions: ExceptionAction[];
  opened_at: string;
  closed_at: string | null;
  age_seconds: number;
}

export interface TrailView {
  action: TrailAction;
  actor: string;
  detail: string | null;
  created_at: string;
}

export interface ExceptionDetail extends ExceptionView {
  trail: TrailView[];
}

export function actionsOf({ status, kind, cause }: Exception): ExceptionAction[] {
  if (status === 'waiting') return ['check'];
  // Accepting it would leave the amount reserved for good, with nobody looking.
  if (cause === 'refund_unexplained' && status === 'open') return ['check', 'release'];
  if (status !== 'open') return [];
  const isLinkable = kind === 'missing_here' || kind === 'missing_at_stripe';
  return isLinkable ? ['check', 'link', 'accept'] : ['check', 'accept'];
}

export function exceptionView(exception: Exception, now: Date): ExceptionView {
  const { openedAt, closedAt } = exception;
  const [, likelyCause, nextStep] = CAUSES[exception.cause];
  return {
    id: exception.id,
    object: 'exception',
    account: exception.account,
    kind: exception.kind,
    status: exception.status,
    at_stake: exception.atStake,
    currency: exception.currency,
    payment_id: exception.paymentId,
    ours: exception.ours,
    theirs: exception.theirs,
    likely_cause: likelyCause,
    next_step: nextStep,
    actions: actionsOf(exception),
    opened_at: openedAt.toISOString(),
    closed_at: closedAt?.toISOString() ?? null,
    age_seconds: Math.max(0, Math.floor(((closedAt ?? now).getTime() - openedAt.getTime()) / 1000)),
  };
}

export function trailView({ action, actor, detail, createdAt }: TrailEntry): TrailView {
  return { action, actor, detail, created_at: createdAt.toISOString() };
}
