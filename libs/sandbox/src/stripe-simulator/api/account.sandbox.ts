import { Barriers } from '../faults/call.barriers.js';
import { CallLog } from '../faults/call.log.js';
import { FaultRules } from '../faults/fault.rules.js';
import { RateLimits } from '../faults/rate.limits.js';
import { runDueTasks } from '../payments/task.runner.js';
import { Account } from '../state/account.state.js';
import { invalidRequest } from '../state/api.error.js';
import { type Journal, Table } from '../state/journal.store.js';
import { Clock } from '../state/simulated.clock.js';
import { LateEvents } from '../webhooks/late.events.js';
import { WebhookSender } from '../webhooks/webhook.sender.js';
import { IdempotencyKeys } from './idempotency.store.js';

export const DEFAULT_ACCOUNT = 'default';

/** One account, with everything that steers and watches it. */
export class Sandbox {
  readonly faults = new FaultRules();
  readonly limits = new RateLimits();
  readonly barriers = new Barriers();
  readonly calls = new CallLog();
  readonly keys: IdempotencyKeys;
  readonly lateEvents: LateEvents;
  readonly webhooks: WebhookSender;

  constructor(
    readonly account: Account,
    readonly closing: AbortSignal,
  ) {
    this.keys = new IdempotencyKeys(account);
    this.lateEvents = new LateEvents(account);
    this.webhooks = new WebhookSender(account, closing);
    account.listeners.push(this.lateEvents, this.webhooks);
  }
}

/** Every account. One comes into being when it is first named. */
export class Sandboxes {
  private readonly byName = new Map<string, Sandbox>();
  private readonly names: Table<true>;
  readonly clock: Clock;

  constructor(
    private readonly journal: Journal,
    private readonly now: (account: string) => number,
    private readonly challengePageUrl: () => string,
    private readonly closing: AbortSignal,
  ) {
    this.clock = this.clockOf(DEFAULT_ACCOUNT);
    this.names = new Table(journal, 'accounts');
    for (const name of this.names.rows.keys()) this.get(name);
  }

  get(name: string): Sandbox {
    let sandbox = this.byName.get(name);
    if (!sandbox) {
      if (!/^[A-Za-z0-9-]+$/.test(name)) {
        throw invalidRequest(`An account's name has only letters, digits and hyphens: '${name}'.`);
      }
      const account = new Account(name, this.journal, this.clockOf(name), this.challengePageUrl);
      sandbox = new Sandbox(account, this.closing);
      this.byName.set(name, sandbox);
      if (!this.names.get(name)) this.names.set(name, true);
    }
    return sandbox;
  }

  accounts(): Account[] {
    return [...this.byName.values()].map((sandbox) => sandbox.account);
  }

  runDueTasks(): void {
    this.accounts().forEach(runDueTasks);
  }

  /** The offset is kept in the journal, so moving one account's clock moves them all. */
  private clockOf(account: string): Clock {
    return new Clock(this.journal, () => this.now(account));
  }
}
