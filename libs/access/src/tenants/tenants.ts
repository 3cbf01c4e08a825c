import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { LRUCache } from 'lru-cache';
import { Repository } from 'typeorm';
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
    @InjectRepository(Tenant) private readonly tenants: Repository<Tenant>,
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    this.table = database.table(Tenant);
  }

  /**
   * Makes the tenant if it is new, and moves it to `account` if it is unused. After a payment it
   * never moves: that payment's idempotency keys are valid only on its account.
   */
  async ensure(name: string, account?: string): Promise<Tenant> {
    const unused = { id: newId('ten'), name, isPinned: false, createdAt: this.clock.now() };
    const insert = this.table.insertIfAbsent({ ...unused, account: account ?? DEFAULT_ACCOUNT });
    await this.database.commit([insert]);
    const tenant = await this.named(name);
    if (account === undefined || tenant.account === account) return tenant;
    // Payments that predate `isPinned`, and those recovered after a restore, did not set it.
    const { affected } = await this.tenants
      .createQueryBuilder()
      .update({ account })
      .where({ id: tenant.id, isPinned: false })
      .andWhere('NOT EXISTS (SELECT 1 FROM payments WHERE tenant_id = :id)', { id: tenant.id })
      .execute();
    if (affected) return { ...tenant, account };
    const detail = `Tenant ${name} has payments on the account ${tenant.account} and cannot move`;
    throw new CodedError('invalid_request', detail);
  }

  /**
   * Fixes the tenant's account and gives it, before a payment. `ensure` updates the same row, so a
   * move that races the first payment is either refused or seen here. Cached for the process's life.
   */
  pinAccount({ id }: Tenant): Promise<string> {
    return this.pinnedAccounts.forceFetch(id);
  }

  async named(name: string): Promise<Tenant> {
    const tenant = await this.tenants.findOneBy({ name });
    if (!tenant) throw new CodedError('not_found', `There is no tenant named ${name}`);
    return tenant;
  }

  async get(id: string): Promise<Tenant> {
    const tenant = await this.table.get(id);
    if (!tenant) throw new Error(`Tenant ${id} is missing`);
    return tenant;
  }

  list(): Promise<Tenant[]> {
    return this.tenants.find({ order: { name: 'ASC' } });
  }
}
