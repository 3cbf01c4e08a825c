import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { backoffMs, CodedError, secretKeyVariable } from '#core';
import { Deployment } from '#db';
import {
  type BooksConnector,
  type EntryFilter,
  type Listing,
  type Outcome,
  type ProviderPayout,
  Providers,
} from '#providers';
import { BooksLock } from '../sql/books-lock.js';
import { toReading } from '../rows/readings.js';
import type { Reading } from '../rows/row.entity.js';

const MAX_TRIES = 3;
const RETRY_BACKOFF = { firstMs: 100, factor: 4, capMs: 2_000 };

/** Reads Stripe's books. A read that cannot be had throws, so a part never passes for the whole. */
@Injectable()
export class StripeBooks {
  constructor(
    private readonly providers: Providers,
    private readonly deployment: Deployment,
    private readonly lock: BooksLock,
  ) {}

  hasKey(account: string): boolean {
    return this.providers.accounts.includes(account);
  }

  requireKey(account: string): void {
    if (this.hasKey(account)) return;
    const detail = `${secretKeyVariable(account)} is not set, so Stripe cannot be asked`;
    throw new CodedError('invalid_request', detail);
  }

  /** A payout's rows leave out the payout itself, so that they add up to what was paid. */
  async page(account: string, filter: EntryFilter, cursor?: string): Promise<Listing<Reading>> {
    const outcome = await this.ask(account, (books) => books.listEntries(filter, cursor));
    if (outcome.kind !== 'ok') throw unavailable(outcome.reason);
    const deployment = await this.deployment.id();
    const payoutId = 'payoutId' in filter ? filter.payoutId : undefined;
    const items = outcome.value.items
      .filter(({ category, sourceId }) => category !== 'payout' || sourceId !== payoutId)
      .map((entry) => toReading(entry, deployment, payoutId));
    return { items, next: outcome.value.next };
  }

  async *pages(account: string, filter: EntryFilter): AsyncGenerator<Reading[]> {
    let cursor: string | undefined;
    do {
      const { items, next } = await this.page(account, filter, cursor);
      yield items;
      cursor = next ?? undefined;
    } while (cursor);
  }

  /** The rows of one charge, refund, dispute or payout, which are a handful at most. */
  async ofSource(account: string, sourceId: string): Promise<Reading[]> {
    const readings: Reading[] = [];
    for await (const page of this.pages(account, { sourceId })) readings.push(...page);
    return readings;
  }

  async row(account: string, id: string): Promise<Reading | undefined> {
    const entry = await this.find(account, (books) => books.readEntry(id));
    return entry && toReading(entry, await this.deployment.id());
  }

  /** Whether a row of a file is this account's. A line of an export is known by its charge. */
  async has(account: string, { id, sourceId, paymentRef }: Reading): Promise<boolean> {
    if (id.startsWith('txn_')) return (await this.row(account, id)) !== undefined;
    const chargeId = sourceId ?? paymentRef ?? id;
    return (await this.find(account, (books) => books.isAwaitingEntry(chargeId))) !== undefined;
  }

  async balance(account: string): Promise<Map<string, number>> {
    const outcome = await this.ask(account, (books) => books.readBalance());
    if (outcome.kind !== 'ok') throw unavailable(outcome.reason);
    return outcome.value;
  }

  payout(account: string, id: string): Promise<ProviderPayout | undefined> {
    return this.find(account, (books) => books.readPayout(id));
  }

  async refundIds(account: string, chargeId: string): Promise<string[]> {
    return (await this.find(account, (books) => books.listRefundIds(chargeId))) ?? [];
  }

  async isAwaitingRow(account: string, chargeId: string): Promise<boolean> {
    return (await this.find(account, (books) => books.isAwaitingEntry(chargeId))) ?? false;
  }

  /** Gives `undefined` only when Stripe says that there is no such object. */
  private async find<Value>(
    account: string,
    call: (books: BooksConnector) => Promise<Outcome<Value>>,
  ): Promise<Value | undefined> {
    const outcome = await this.ask(account, call);
    if (outcome.kind === 'ok') return outcome.value;
    if (outcome.kind === 'refused' && outcome.failure.code === 'resource_missing') return undefined;
    throw unavailable(outcome.reason);
  }

  private async ask<Value>(
    account: string,
    call: (books: BooksConnector) => Promise<Outcome<Value>>,
  ): Promise<Outcome<Value>> {
    for (let tries = 1; ; tries++) {
      this.lock.throwIfStopping();
      const outcome = await call(this.providers.books(account));
      if (outcome.kind === 'ok' || outcome.kind === 'refused' || tries === MAX_TRIES)
        return outcome;
      await sleep(backoffMs(tries, RETRY_BACKOFF));
    }
  }
}

function unavailable(reason: string): CodedError {
  return new CodedError('provider_unavailable', `Stripe did not answer: ${reason}`);
}
