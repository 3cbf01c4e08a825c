import { Injectable } from '@nestjs/common';
import { Clock, CodedError, DEFAULT_ACCOUNT, newId } from '#core';
import { Database, type Table } from '#db';
import { Tenant } from './tenant.entity.js';

@Injectable()
export class Tenants {
  private readonly table: Table<Tenant>;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    this.table = database.table(Tenant);
  }

  /** Makes the tenant if it is new. A tenant never moves: its payments' keys belong to its account. */
  async ensure(name: string, account?: string): Promise<Tenant> {
    const createdAt = this.clock.now();
    const row = { id: newId('ten'), name, account: account ?? DEFAULT_ACCOUNT, createdAt };
    await this.database.commit([this.table.insertIfAbsent(row)]);
    const tenant = await this.named(name);
    if (account !== undefined && tenant.account !== account) {
      const detail = `Tenant ${name} is on the account ${tenant.account} and cannot move`;
      throw new CodedError('invalid_request', detail);
    }
    return tenant;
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
