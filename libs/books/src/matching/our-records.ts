import { Injectable } from '@nestjs/common';
import { Database, type Table } from '#db';
import { DisputeMovement } from '#payments';
import { type RecordType, SHOPPER_CATEGORIES } from '../rows/categories.js';
import type { StatementRow } from '../rows/row.entity.js';

/** A payment, refund or dispute of ours, as matching sees it. */
export interface OurRecord {
  type: RecordType;
  id: string;
  paymentId: string;
  /** The provider's object that its balance transactions name as their source. */
  sourceId: string | null;
  status: string;
  amount: number;
  currency: string;
  /** What a payment's hold had left after its capture. */
  uncaptured?: number;
  /** When we posted its money, and when we posted that money's return. */
  postedAt: Date | null;
  reversedAt: Date | null;
  /** A dispute's balance transactions, once they have been read from the provider. */
  movements?: DisputeMovement[];
}

type RecordKeys = Pick<
  StatementRow,
  'category' | 'linkedId' | 'sourceId' | 'paymentRef' | 'taggedId'
>;

type Selected = OurRecord & { providerId?: string; netWithdrawn?: number | null };

const COLUMNS: Record<RecordType, string> = {
  payment: `charge_id sourceId, IF(status = 'succeeded', amount_captured, amount) amount,
    IF(status = 'succeeded', amount - amount_captured, 0) uncaptured, succeeded_at postedAt`,
  refund: `payment_id paymentId, provider_id sourceId, amount, accepted_at postedAt,
    IF(accepted_at IS NULL, NULL, failed_at) reversedAt`,
  dispute: `payment_id paymentId, id sourceId, amount, withdrawn_at postedAt,
    reinstated_at reversedAt, net_withdrawn netWithdrawn`,
};

/** A dispute as one of its movements shows it. */
export function asMovement(
  dispute: OurRecord,
  { amount, createdAt }: Pick<DisputeMovement, 'amount' | 'createdAt'>,
): OurRecord {
  return { ...dispute, amount: Math.abs(amount), postedAt: createdAt };
}

/** Records by any id that leads to them: ours or the provider's. */
export class RecordIndex {
  private readonly byId = new Map<string, OurRecord>();
  private readonly byPayment = new Map<string, Map<string, OurRecord>>();

  add(record: OurRecord, foundBy: string): void {
    this.byId.set(record.id, record).set(foundBy, record);
    if (record.type === 'payment') return;
    if (record.sourceId) this.byId.set(record.sourceId, record);
    const group = this.byPayment.get(record.paymentId) ?? new Map<string, OurRecord>();
    this.byPayment.set(record.paymentId, group.set(record.id, record));
  }

  get(type: RecordType, id: string | null): OurRecord | undefined {
    const record = id === null ? undefined : this.byId.get(id);
    return record?.type === type ? record : undefined;
  }

  /** The record that a row names, by its most reliable key. */
  named(row: RecordKeys): OurRecord | undefined {
    const type = SHOPPER_CATEGORIES.get(row.category)?.record;
    if (!type) return undefined;
    return (
      this.get(type, row.linkedId) ??
      this.get(type, row.sourceId) ??
      this.get(type, row.paymentRef) ??
      this.get(type, row.taggedId)
    );
  }

  paymentIdOf(row: RecordKeys): string | null {
    if (!SHOPPER_CATEGORIES.has(row.category)) return null;
    const record =
      this.named(row) ?? this.get('payment', row.paymentRef) ?? this.get('payment', row.taggedId);
    return record?.paymentId ?? null;
  }

  ofPayment(type: RecordType, paymentId: string): OurRecord[] {
    return [...(this.byPayment.get(paymentId)?.values() ?? [])].filter((r) => r.type === type);
  }
}

/** Reads the payment path's tables, and never locks or writes them. */
@Injectable()
export class OurRecords {
  private readonly movements: Table<DisputeMovement>;

  constructor(private readonly database: Database) {
    this.movements = database.table(DisputeMovement);
  }

  /** Adds the rows' records to the index, trying less reliable keys only where the others fail. */
  async find(account: string, rows: RecordKeys[], index = new RecordIndex()): Promise<RecordIndex> {
    const shoppers = rows.filter(({ category }) => SHOPPER_CATEGORIES.has(category));
    const ofType = (type: RecordType): RecordKeys[] =>
      shoppers.filter(({ category }) => SHOPPER_CATEGORIES.get(category)?.record === type);
    const load = (type: RecordType, column: string, ids: (string | null)[]): Promise<void> =>
      this.load(index, account, type, column, ids);
    const sourceColumns = { payment: 'charge_id', refund: 'provider_id', dispute: 'id' };

    for (const [type, column] of Object.entries(sourceColumns) as [RecordType, string][]) {
      const typed = ofType(type);
      const unknown = (key: 'linkedId' | 'sourceId'): (string | null)[] =>
        typed.map((row) => (index.get(type, row[key]) ? null : row[key]));
      await load(type, 'id', unknown('linkedId'));
      await load(type, column, unknown('sourceId'));
    }
    const unnamed = shoppers.filter((row) => !index.named(row));
    const references = unnamed.map(({ paymentRef }) => paymentRef);
    const tagged = unnamed.map(({ taggedId }) => taggedId);
    await load('payment', 'provider_id', references);
    await load('payment', 'charge_id', references);
    await load('payment', 'id', tagged);
    const paymentIds = unnamed.map((row) => (index.named(row) ? null : index.paymentIdOf(row)));
    await load('refund', 'payment_id', paymentIds);
    await load('dispute', 'payment_id', paymentIds);
    return index;
  }

  async byId(account: string, type: RecordType, ids: string[]): Promise<RecordIndex> {
    const index = new RecordIndex();
    await this.load(index, account, type, 'id', ids);
    return index;
  }

  async providerIdOf(paymentId: string): Promise<string | null> {
    const sql = 'SELECT provider_id id FROM payments WHERE id = ?';
    return (await this.database.query<{ id: string | null }>(sql, [paymentId]))[0]?.id ?? null;
  }

  private async load(
    index: RecordIndex,
    account: string,
    type: RecordType,
    column: string,
    keys: (string | null)[],
  ): Promise<void> {
    const ids = keys.filter((id) => id !== null);
    if (ids.length === 0) return;
    // A payment's `provider_id` is the only key that `OurRecord` lacks.
    const providerIdColumn =
      type === 'payment' && column === 'provider_id' ? ', provider_id providerId' : '';
    const records = await this.database.query<Selected>(
      `SELECT id, status, currency, ${COLUMNS[type]}${providerIdColumn} FROM ${type}s
       WHERE ${column} IN (?) AND account = ?`,
      [ids, account],
    );
    const movements = await this.movementsOf(account, records);
    for (const found of records) {
      const { id, paymentId = id, sourceId, status, amount, currency, postedAt } = found;
      const reversedAt = found.reversedAt ?? null;
      const record: OurRecord = {
        type,
        id,
        paymentId,
        sourceId,
        status,
        amount,
        currency,
        postedAt,
        reversedAt,
      };
      if (found.uncaptured) record.uncaptured = found.uncaptured;
      if (movements.has(id)) record.movements = movements.get(id);
      index.add(record, found.providerId ?? sourceId ?? id);
    }
  }

  /** By dispute, for those of the records that are disputes whose movements have been read. */
  private async movementsOf(
    account: string,
    records: Selected[],
  ): Promise<Map<string, DisputeMovement[]>> {
    const ids = records.filter((one) => typeof one.netWithdrawn === 'number').map(({ id }) => id);
    const byDispute = new Map<string, DisputeMovement[]>(ids.map((id) => [id, []]));
    if (ids.length === 0) return byDispute;
    const clauses = 'WHERE dispute_id IN (?) AND account = ?';
    for (const movement of await this.movements.select(clauses, [ids, account])) {
      byDispute.get(movement.disputeId)?.push(movement);
    }
    return byDispute;
  }
}
