import { randomInt } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Clock, existing, KeyedMutex } from '#core';
import { Database, groupedLookup, type Table, type Write } from '#db';
import { Outbox } from '#events';
import { Operations, type Progress } from '#operations';
import { Ledger } from '#ledger';
import { Dispute } from '../lifecycle/dispute.entity.js';
import { Payment } from '../lifecycle/payment.entity.js';
import { Refund } from '../lifecycle/refund.entity.js';
import { withRefundTotals } from '../lifecycle/refund.lifecycle.js';
import type { Run } from './run.js';
import { ChangeObserver } from './change.observer.js';
import { type Change, eventOf, movementsOf, progressOf, type Transition } from './change.js';
import { HistoryEntry } from '../lifecycle/history.entity.js';

const MAX_NONCE = 2 ** 47;

type Claim = Pick<Change, 'payment' | 'refund' | 'alongside'>;
type Decision = Omit<Change, 'before'> | undefined;

/**
 * The only writer of payments, refunds and disputes. Each commit inserts the history row for the
 * payment's next version, so of two writers that decided on the same version, the primary key lets
 * one through and the other must read again.
 */
@Injectable()
export class PaymentStore {
  readonly payments: Table<Payment>;
  readonly refunds: Table<Refund>;
  readonly disputes: Table<Dispute>;
  readonly history: Table<HistoryEntry>;
  readonly paymentByProviderId: (providerId: string) => Promise<Payment | undefined>;
  readonly refundByProviderId: (providerId: string) => Promise<Refund | undefined>;
  private readonly mutex = new KeyedMutex();

  constructor(
    private readonly database: Database,
    private readonly operations: Operations,
    private readonly ledger: Ledger,
    private readonly outbox: Outbox,
    private readonly observer: ChangeObserver,
    private readonly clock: Clock,
  ) {
    this.payments = database.table(Payment);
    this.refunds = database.table(Refund);
    this.disputes = database.table(Dispute);
    this.history = database.table(HistoryEntry);
    this.paymentByProviderId = byProviderId(this.payments);
    this.refundByProviderId = byProviderId(this.refunds);
  }

  /** Gives the change as committed, or `undefined` after a conflict. */
  async commit(decided: Change, run: Run): Promise<Change | undefined> {
    const { before, refund, note } = decided;
    const totalled = refund
      ? withRefundTotals(decided.payment, refund.before, refund.next)
      : decided.payment;
    const change = { ...decided, payment: { ...totalled, version: (before?.version ?? 0) + 1 } };
    const now = this.clock.now();
    const progress = progressOf(change, now);

    const { id: paymentId, version, status } = change.payment;
    const entry = {
      paymentId,
      version,
      ...note,
      status,
      nonce: randomInt(MAX_NONCE),
      createdAt: now,
    };
    const result = await this.database.commit([
      this.history.insert(entry),
      ...this.writesOf(change, progress, now),
    ]);
    if (result === 'conflict' && !(await this.hasCommitted(entry))) return undefined;

    run.answer ??= run.operation && progress.get(run.operation.id)?.answer;
    this.observer.committed(change, now);
    return change;
  }

  /**
   * Reads, decides and commits, again after each conflict. `decide` gives `undefined` for no change,
   * and must not call Stripe: others in this process wait their turn behind it.
   */
  change(
    paymentId: string,
    run: Run,
    decide: (payment: Payment) => Decision | Promise<Decision>,
  ): Promise<Pick<Change, 'payment' | 'refund'>> {
    return this.mutex.run(paymentId, async () => {
      let before = await this.payment(paymentId);
      for (;;) {
        const change = await decide(before);
        const committed = change
          ? await this.commit({ ...change, before }, run)
          : { payment: before };
        if (committed) return committed;
        before = await this.reloadAfterConflict(before);
      }
    });
  }

  /**
   * Commits an operation's claim on an existing payment. Gives `undefined` after a conflict, which
   * may mean that the key is taken. Another tenant's payment does not exist.
   */
  claim(
    paymentId: string,
    run: Run,
    decide: (payment: Payment) => Claim | Promise<Claim>,
  ): Promise<Change | undefined> {
    return this.mutex.run(paymentId, async () => {
      const claim = run.operation;
      if (!claim) throw new Error('A claim needs an operation');
      const found = await this.payments.get(paymentId);
      const before = existing(found?.tenantId === claim.tenantId ? found : undefined, 'payment');
      const note = run.note('claim', undefined, claim.kind);
      return this.commit({ ...(await decide(before)), before, claim, note }, run);
    });
  }

  async reloadAfterConflict(stale: Payment): Promise<Payment> {
    const current = await this.payment(stale.id);
    // Nobody else has written, so trying again would meet the same conflict for ever.
    if (current.version === stale.version) throw new Error(`A unique key refuses ${stale.id}`);
    return current;
  }

  isSame(before: Payment, next: Payment): boolean {
    return Object.keys(changesBetween(before, next)).length === 0;
  }

  async payment(id: string): Promise<Payment> {
    return required(await this.payments.get(id), id);
  }

  async refund(id: string): Promise<Refund> {
    return required(await this.refunds.get(id), id);
  }

  async holderOf(tenantId: string, reference: string): Promise<Payment | undefined> {
    const clauses = 'WHERE reference = ? AND tenant_id = ? AND holds_reference = 1';
    return (await this.payments.select(clauses, [reference, tenantId]))[0];
  }

  /** A conflict may be with this very commit, if its acknowledgement was lost and it was sent again. */
  private async hasCommitted({ paymentId, version, nonce }: HistoryEntry): Promise<boolean> {
    const clauses = 'WHERE payment_id = ? AND version = ? AND nonce = ?';
    return (await this.history.select(clauses, [paymentId, version, nonce])).length > 0;
  }

  private writesOf(change: Change, progress: Map<string, Progress>, now: Date): Write[] {
    const { before, payment, refund, dispute, claim, alongside = [] } = change;
    const { id: paymentId, version, tenantId } = payment;
    const writes = [
      // After a failover to a replica that was behind, the history row alone would let this through.
      before
        ? this.payments.updateOrConflict(paymentId, changesBetween(before, payment), {
            version: before.version,
          })
        : this.payments.insert(payment),
      ...rowWrite(this.refunds, refund),
      ...rowWrite(this.disputes, dispute),
      ...movementsOf(change).map((movement) => this.ledger.post(movement)),
      ...alongside,
    ];
    if (claim) writes.push(this.operations.claim(claim));
    for (const [id, changes] of progress) writes.push(this.operations.progress(id, changes));
    const event = eventOf(change);
    if (event) {
      const subject = { tenantId, paymentId, paymentVersion: version };
      const data = JSON.stringify(event.data);
      writes.push(this.outbox.publish({ ...subject, type: event.type, data, createdAt: now }));
    }
    return writes;
  }
}

function rowWrite<Row extends { id: string }>(table: Table<Row>, row?: Transition<Row>): Write[] {
  if (!row) return [];
  if (!row.before) return [table.insert(row.next)];
  const changes = changesBetween(row.before, row.next);
  return Object.keys(changes).length > 0 ? [table.update(row.next.id, changes)] : [];
}

function changesBetween<Row extends object>(before: Row, next: Row): Partial<Row> {
  const changes: Partial<Row> = {};
  for (const key in next) {
    const [was, is] = [before[key], next[key]];
    if (was !== is && !isDeepStrictEqual(was, is)) changes[key] = is;
  }
  return changes;
}

function byProviderId<Row extends { providerId: string | null }>(
  table: Table<Row>,
): (providerId: string) => Promise<Row | undefined> {
  const find = groupedLookup<{ providerId: string }, Row>(
    (keys) => table.select('WHERE provider_id IN (?)', [keys.map(({ providerId }) => providerId)]),
    ({ providerId }) => providerId ?? '',
  );
  return (providerId) => find({ providerId });
}

function required<Row>(row: Row | undefined, id: string): Row {
  if (!row) throw new Error(`${id} is missing from the database`);
  return row;
}
