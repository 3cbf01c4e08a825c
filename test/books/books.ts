import { expect } from 'vitest';
import { RunQueries, RunsService } from '#books';
import type { Api } from '../support/api.js';
import type { Env } from '../support/processes.js';
import { eventually, startSystem, type System } from '../support/system.js';

/** The day on which each test begins, at noon UTC. */
export const DAY = '2026-03-10';

/** A system with no timers, seen by finance. */
export class Books {
  constructor(
    readonly system: System,
    readonly finance: Api,
  ) {}

  get stripe() {
    return this.system.stripe;
  }

  goTo(time: string) {
    this.system.advance(Date.parse(time) - this.system.clock.now().getTime());
  }

  /** A payment that succeeded, with Stripe's charge and its row. */
  async pay(fields: object = {}) {
    const { body } = await this.system.api.pay(fields);
    expect(body.status).toBe('succeeded');
    const [charge] = this.stripe.charges.list({ intent: body.provider_id });
    return { ...body, charge: charge!, row: charge!.balance_transaction as string };
  }

  async refund(payment: { id: string }, amount?: number) {
    return (await this.system.api.post(`/payments/${payment.id}/refunds`, { amount })).body;
  }

  /** A refund that Stripe answers with a 500, now and on every resend. */
  async refundInVain(payment: { id: string }, amount?: number) {
    this.stripe.faults.add({ call: 'refund', kind: 'error_before_work', count: 'always' });
    const impatient = await this.system.replica('api', { REQUEST_WAIT_SECONDS: '0' });
    const { body } = await this.system.api
      .at(impatient.url)
      .post(`/payments/${payment.id}/refunds`, { amount });
    await impatient.stop();
    return body;
  }

  /** Lets the event sweep bring us up to date, without the daily run. */
  async hearFromStripe() {
    await this.system.sql("UPDATE jobs SET due_at = NULL WHERE id LIKE '%report%'");
    await this.system.sql("UPDATE jobs SET due_at = '2020-01-01' WHERE id LIKE 'sweep:%'");
    await this.system.reconcile();
  }

  async run(from = DAY, to = from, timezone?: string) {
    const order = { account: 'default', startedBy: 'test', from, to, timezone };
    const { id, ended } = await this.system.get(RunsService).ofDays(order);
    await ended;
    return this.system.get(RunQueries).get(id);
  }

  send(csv: string | Buffer, query = '') {
    const headers = { 'content-type': 'text/csv' };
    return this.finance.send('POST', `/reconciliation/runs/upload?${query}`, {
      body: csv,
      headers,
    });
  }

  async upload(csv: string | Buffer, query = '') {
    return this.ended(await this.send(csv, query));
  }

  ended({ status, body }: { status: number; body: any }) {
    expect(body).toMatchObject({ object: 'run' });
    expect(status).toBe(202);
    return eventually(async () => {
      const run = await this.get(`runs/${body.id}`);
      expect(run.status).not.toBe('running');
      return run;
    });
  }

  async get(path: string) {
    const { status, body, text } = await this.finance.get(`/reconciliation/${path}`);
    expect(status, text).toBe(200);
    return body ?? text;
  }

  post(path: string, body: object = {}) {
    return this.finance.post(`/reconciliation/${path}`, body, null);
  }

  accept(id: string, more: object = {}) {
    return this.post(`exceptions/${id}/accept`, { reason: 'Seen', ...more });
  }

  async exceptions(query = '') {
    return (await this.get(`exceptions?limit=100&${query}`)).data as any[];
  }

  /** Debits less credits by `book currency`, leaving out those at zero. */
  async ledger() {
    const balances = await this.system.sql(
      `SELECT book, currency, SUM(amount) balance FROM (
         SELECT to_book book, currency, amount FROM postings
         UNION ALL SELECT from_book, currency, -amount FROM postings) sides
       GROUP BY book, currency HAVING SUM(amount) <> 0`,
    );
    return Object.fromEntries(balances.map((b) => [`${b.book} ${b.currency}`, b.balance]));
  }

  /** Stripe's own balance, available and pending together. */
  balanceAtStripe(currency = 'usd') {
    const { available, pending } = this.stripe.books.balance();
    return [...available, ...pending]
      .filter((part) => part.currency === currency)
      .reduce((sum, part) => sum + part.amount, 0);
  }
}

export async function startBooks(env: Env = {}) {
  const system = await startSystem({ role: 'api', env });
  const books = new Books(system, await system.apiFor({ role: 'finance', name: 'Ada' }));
  books.goTo(`${DAY}T12:00:00Z`);
  // Gives the jobs their rows.
  await system.reconcile();
  return books;
}
