import { groupBy } from '#core';
import type {
  Exchange,
  Facts,
  PastPayment,
  Setup,
  StoredPayment,
  StoredRefund,
  TheirPayment,
  TheirRefund,
} from './facts.js';
import { forgottenIds } from './lost-spans.js';

export const DAMAGES = [
  'double_charges',
  'double_refunds',
  'other_duplicates',
  'false_failures',
  'lost_payments',
  'unresolved',
  'ledger_mismatches',
] as const;

/** What the service's own report can show afterwards. */
export const REPORT_DAMAGES = ['report_differences', 'balance_gaps'] as const;

export const CLUSTER_DAMAGES = ['feed_gaps', 'node_differences', 'slow_failovers'] as const;

export type Damage = (typeof DAMAGES | typeof REPORT_DAMAGES | typeof CLUSTER_DAMAGES)[number];

export interface Finding {
  damage: Damage;
  /** The order, key or object that was harmed. */
  subject: string;
  detail: string;
}

export function byId<Item extends { id: string }>(items: Item[]): Map<string | null, Item> {
  return new Map(items.map((item) => [item.id, item]));
}

/** The facts, indexed, and what has been found in them. */
export class CaseFile {
  readonly payments: Map<string | null, StoredPayment>;
  readonly refunds: Map<string | null, StoredRefund>;
  readonly setups: Map<string | null, Setup>;
  /** By the provider's id. */
  readonly past: Map<string | null, PastPayment>;
  readonly theirPayments: Map<string | null, TheirPayment>;
  readonly theirRefunds: Map<string | null, TheirRefund>;
  /** By the id of ours that they bear, even if we never heard of it. */
  readonly madeForPayment: Map<string, TheirPayment[]>;
  readonly madeForRefund: Map<string, TheirRefund[]>;
  /** The ids that a restore lost and that cannot be recovered. */
  readonly forgotten: Set<string>;
  /** The ids that were superseded because a retry was claimed before its key was recovered. */
  readonly superseded = new Set<string>();
  /** The payments that were claimed after a restore, and were replaced with nothing sent. */
  readonly replacedUnsent = new Set<string>();
  readonly findings = new Map<string, Finding>();

  constructor(readonly facts: Facts) {
    const { stored, theirs } = facts;
    this.payments = byId(stored.payments);
    this.refunds = byId(stored.refunds);
    this.setups = byId(stored.setups);
    this.past = new Map(facts.past.map((one) => [one.providerId, one]));
    this.theirPayments = byId(theirs.payments);
    this.theirRefunds = byId(theirs.refunds);
    this.madeForPayment = groupBy(theirs.payments, (one) => one.ourId);
    this.madeForRefund = groupBy(theirs.refunds, (one) => one.ourId);
    const answers = facts.exchanges.filter(isAboutMoney).flatMap((exchange) => exchange.answers);
    const isGone = (id: string): boolean => !this.payments.has(id) && !this.refunds.has(id);
    this.forgotten = new Set([...forgottenIds(answers, facts.restores)].filter(isGone));
    this.findSuperseded();
  }

  /** A payment's retry ends unsent. A refund's retry takes over the lost one's refund. */
  private findSuperseded(): void {
    const { stored, restores } = this.facts;
    const isAfterRestore = ({ created_at }: { created_at: Date }): boolean =>
      restores.some(({ untilMs }) => created_at.getTime() > untilMs);
    for (const { id, closing } of stored.payments.filter(isAfterRestore)) {
      if (this.madeForPayment.has(id)) continue;
      if (closing === 'duplicate') this.superseded.add(id);
      if (closing === 'replaced') this.replacedUnsent.add(id);
    }
    for (const { provider_id } of stored.refunds.filter(isAfterRestore)) {
      const lostId = this.theirRefunds.get(provider_id)?.ourId;
      if (lostId && !this.refunds.has(lostId)) this.superseded.add(lostId);
    }
  }

  /** Whether a restore explains why this id's key now gives another id. */
  isVoid(id: string): boolean {
    return this.forgotten.has(id) || this.superseded.has(id);
  }

  /** Whether a restore undid part of the import, which was then run again. */
  get hasLostImport(): boolean {
    return this.facts.restores.some(({ importedAgainAtMs }) => importedAgainAtMs !== undefined);
  }

  /** A subject counts once for each kind of damage, however many checks report it. */
  report(damage: Damage, subject: string, detail: string): void {
    const key = `${damage} ${subject}`;
    if (!this.findings.has(key)) this.findings.set(key, { damage, subject, detail });
  }

  expectEqual(subject: string, what: string, ours: unknown, truth: unknown): void {
    if (ours === truth) return;
    this.report('ledger_mismatches', subject, `${what} is ${String(ours)}, not ${String(truth)}`);
  }

  /** A payment has failed only if nothing made for it has money, and its own can never get any. */
  checkPaymentFailure(id: string, providerId: string | null, witness: string): void {
    const made =
      this.madeForPayment.get(id)?.find(holdsMoney) ?? this.theirPayments.get(providerId);
    if (!made || made.status === 'canceled') return;
    this.report('false_failures', id, `${witness}, but ${made.id} is ${made.status}`);
  }

  checkRefundFailure(id: string, providerId: string | null, witness: string): void {
    const made = [...(this.madeForRefund.get(id) ?? []), this.theirRefunds.get(providerId)];
    const live = made.find((refund) => refund && isLive(refund));
    if (live) this.report('false_failures', id, `${witness}, but ${live.id} is ${live.status}`);
  }
}

/** Whether its answers show a payment or a refund. */
export function isAboutMoney({ kind }: Exchange): boolean {
  return ['pay', 'capture', 'cancel', 'refund', 'cancel_refund', 'read'].includes(kind);
}

export function idsOf(objects: { id: string }[]): string {
  return objects.map(({ id }) => id).join(', ');
}

export function holdsMoney({ status }: TheirPayment): boolean {
  return ['succeeded', 'processing', 'requires_capture'].includes(status);
}

export function isLive({ status }: TheirRefund): boolean {
  return !isFailure(status);
}

export function isFailure(status: string): boolean {
  return status === 'failed' || status === 'canceled';
}
