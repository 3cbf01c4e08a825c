import { Injectable } from '@nestjs/common';
import { Clock, CodedError, existing, newId, type Page, toPage } from '#core';
import { cursorRow, Database, pageClauses, type Table } from '#db';
import type { AccountPage } from '../sql/account-page.js';
import { needsAcceptance } from './account-rows.js';
import { CategoryRule } from './rule.entity.js';
import { type RuleDto, toRuleDto } from './rule.dto.js';

export type RuleParams = Pick<
  CategoryRule,
  'account' | 'name' | 'category' | 'currency' | 'maxAmount' | 'book' | 'reason' | 'createdBy'
>;

@Injectable()
export class CategoryRules {
  private readonly table: Table<CategoryRule>;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    this.table = database.table(CategoryRule);
  }

  /** Revoked ones too, which still explain the rows of their time. Oldest first. */
  of(account: string): Promise<CategoryRule[]> {
    return this.table.select('WHERE account = ? ORDER BY created_at, id', [account]);
  }

  /** Newest first. */
  async list({ account, limit, starting_after }: AccountPage): Promise<Page<RuleDto>> {
    const last = await cursorRow(starting_after, (id) => this.table.get(id));
    const clauses = pageClauses(
      [['account = ?', account]],
      { column: 'created_at', direction: 'DESC', after: last && [last.createdAt, last.id] },
      limit,
    );
    return toPage(await this.table.select(...clauses), limit, toRuleDto);
  }

  async create(params: RuleParams): Promise<RuleDto> {
    if (!needsAcceptance(params)) {
      const detail = `${params.category} rows are matched or classified by payonce, so no rule can accept them`;
      throw new CodedError('invalid_request', detail);
    }
    const made = { id: newId('rule'), createdAt: this.clock.now() };
    const rule = { ...params, ...made, revokedBy: null, revokedAt: null };
    await this.database.commit([this.table.insert(rule)]);
    return toRuleDto(rule);
  }

  /** A second revocation leaves the first as it is. */
  async revoke(id: string, person: string): Promise<RuleDto> {
    const revocation = { revokedBy: person, revokedAt: this.clock.now() };
    await this.database.commit([this.table.update(id, revocation, { revokedAt: null })]);
    return toRuleDto(existing(await this.table.get(id), 'rule'));
  }
}
