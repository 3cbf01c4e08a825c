import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Clock, CodedError, DEFAULT_ACCOUNT, newId } from '#core';
import { Database, type Table } from '#db';
import { Tenant } from './tenant.entity.js';

@Injectable()
export class Tenants {
  private readonly table: Table<Tenant>;
  private readonly pinnedAccounts = new LRUCache<string, string>({
    max: 10_000,
    fetchMethod: async (id) => {
      await this.database.commit([this.table.update(id, { isPinned: true })]);
      return (await this.get(id)).account;
    },
  });

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    this.table = database.table(Tenant);
  }

  /**
   * Makes the tenant if it is new, and moves it to `account` if it is unused. After a payment it
   * never moves: that payment's keys belong to its account.
   */
  async ensure(name: string, account?: string): Promise<Tenant> {
    const createdAt = this.clock.now();
    const row = {
      id: newId('ten'),
      name,
      account: account ?? DEFAULT_ACCOUNT,
      isPinned: false,
      createdAt,
    };
    await this.database.commit([this.table.insertIfAbsent(row)]);
    const tenant = await this.named(name);
    if (account === undefined || tenant.account === account) return tenant;
    // Payments from before pinning, and recovered ones, have left no pin.
    const moved = await this.database.execute(
      `UPDATE tenants SET account = ? WHERE id = ? AND NOT is_pinned
         AND NOT EXISTS (SELECT 1 FROM payments WHERE tenant_id = ?)`,
      [account, tenant.id, tenant.id],
    );
    if (moved > 0) return { ...tenant, account };
    const detail = `Tenant ${name} has payments on the account ${tenant.account} and cannot move`;
    throw new CodedError('invalid_request', detail);
  }

  /**
   * Gives the account for a new payment. A pin and a move update the same row, so a move that races
   * the first payment is either refused or seen here. Each process asks once.
   */
  pinAccount({ id }: Tenant): Promise<string> {
    return this.pinnedAccounts.forceFetch(id);
  }

  async named(name: string): Promise<Tenant> {
    const [tenant] = await this.table.select('WHERE name = ?', [name]);
    if (!tenant) throw new CodedError('not_found', `There is no tenant named ${name}`);
    return tenant;
  }

  async get(id: string): Promise<Tenant> {
    const tenant = await this.table.get(id);
    if (!tenant) throw new Error(`Tenant ${id} is missing`);
    return tenant;
  }

  list(): Promise<Tenant[]> {
    return this.table.select('ORDER BY name');
  }
}
