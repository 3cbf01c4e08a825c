import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { after, Clock, CodedError, digest, MINUTE_MS, newId, newSecret, SECOND_MS } from '#core';
import { Database, groupedLookup, type Table } from '#db';
import { ApiKey, type StaffRole } from './api-key.entity.js';
import type { MerchantCaller, StaffCaller } from './caller.js';
import { Tenants } from '../tenants/tenants.js';

// How long a revoked key can still work on a replica that has just used it.
const CACHE_MS = 2 * SECOND_MS;
const LAST_USE_PRECISION_MS = MINUTE_MS;

export type KeyOwner =
  { role: 'merchant'; tenant: string; account?: string } | { role: StaffRole; name: string };

type KeyCaller = MerchantCaller | StaffCaller;

@Injectable()
export class Keys {
  private readonly table: Table<ApiKey>;
  private readonly callers = new LRUCache<string, KeyCaller>({ max: 10_000, ttl: CACHE_MS });
  private readonly findByDigest = groupedLookup<{ secretDigest: string }, ApiKey>(
    (keys) => this.table.select('WHERE secret_digest IN (?)', [keys.map((k) => k.secretDigest)]),
    ({ secretDigest }) => secretDigest,
  );

  constructor(
    private readonly database: Database,
    private readonly tenants: Tenants,
    private readonly clock: Clock,
  ) {
    this.table = database.table(ApiKey);
  }

  /** The secret is in the result and nowhere else. */
  async create(owner: KeyOwner): Promise<{ id: string; secret: string }> {
    const isMerchant = owner.role === 'merchant';
    const secret = newSecret(`po_${owner.role}`);
    const key: ApiKey = {
      id: newId('key'),
      secretDigest: digest(secret),
      role: owner.role,
      tenantId: isMerchant ? (await this.tenants.ensure(owner.tenant, owner.account)).id : null,
      name: isMerchant ? null : owner.name,
      createdAt: this.clock.now(),
      lastUsedAt: null,
      revokedAt: null,
    };
    await this.database.commit([this.table.insertIfAbsent(key)]);
    return { id: key.id, secret };
  }

  list(): Promise<ApiKey[]> {
    return this.table.select('ORDER BY id');
  }

  get(id: string): Promise<ApiKey | undefined> {
    return this.table.get(id);
  }

  async revoke(id: string): Promise<void> {
    if (!(await this.get(id))) throw new CodedError('not_found', 'There is no key with that id');
    const revoked = this.table.update(id, { revokedAt: this.clock.now() }, { revokedAt: null });
    await this.database.commit([revoked]);
  }

  async authenticate(secret: string): Promise<KeyCaller | undefined> {
    const known = this.callers.get(secret);
    if (known) return known;
    const key = await this.findByDigest({ secretDigest: digest(secret) });
    if (!key || key.revokedAt) return undefined;
    const caller = await this.callerOf(key);
    await this.noteUse(key);
    this.callers.set(secret, caller);
    return caller;
  }

  private async callerOf({ id, role, tenantId, name }: ApiKey): Promise<KeyCaller> {
    return role === 'merchant'
      ? { role, tenant: await this.tenants.get(tenantId ?? '') }
      : { role, keyId: id, name: name ?? '' };
  }

  private async noteUse(key: ApiKey): Promise<void> {
    const now = this.clock.now();
    if (key.lastUsedAt && now < after(key.lastUsedAt, LAST_USE_PRECISION_MS)) return;
    // Requests that shared the look-up share this row, so only the first of them writes.
    key.lastUsedAt = now;
    await this.database.commit([this.table.update(key.id, { lastUsedAt: now })]);
  }
}
