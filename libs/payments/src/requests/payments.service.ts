import { Injectable } from '@nestjs/common';
import { CheckoutTokens, type Tenant, type TenantCaller, Tenants } from '#access';
import { Clock, CodedError, newId, SECOND_MS, secretKeyVariable, Settings } from '#core';
import { Deployment, queuedFor } from '#db';
import { type Begun, type Identity, Operations, type Work } from '#operations';
import { assertStripeAccepts, type PaymentParams, Providers } from '#providers';
import { Foreground } from './foreground.js';
import { chargeQueue, otherQueue } from '../lifecycle/queues.js';
import { RestoreGuard } from '../restore-check/restore-guard.js';
import { Run } from '../store/run.js';
import { PaymentStore } from '../store/payment.store.js';
import { keyScopeOf, keyTag } from '../lifecycle/identities.js';
import { ChargeBacklog } from './charge-backlog.js';
import { withCancel, withCapture } from '../lifecycle/payment.actions.js';
import { actionAnswer, isDecided, paymentAnswer } from '../responses/payment.responses.js';
import { PaymentDriver } from '../workflows/payment.workflow.js';
import { type Action, type Payment } from '../lifecycle/payment.entity.js';
import { newPayment } from '../lifecycle/payment.lifecycle.js';
import { References } from './references.js';
import { ShopperRefresh } from './shopper-refresh.js';

const JUST_CLAIMED = { justClaimed: true };
// A few payments in flight are no backlog, even when requests are set not to wait.
const SHORTEST_QUEUE_MS = 5 * SECOND_MS;

/** Pay, capture and cancel, each as work for `@Idempotent()`: claim, then through the one door. */
@Injectable()
export class PaymentsService {
  constructor(
    private readonly store: PaymentStore,
    private readonly driver: PaymentDriver,
    private readonly references: References,
    private readonly refresh: ShopperRefresh,
    private readonly foreground: Foreground,
    private readonly operations: Operations,
    private readonly tokens: CheckoutTokens,
    private readonly tenants: Tenants,
    private readonly deployment: Deployment,
    private readonly providers: Providers,
    private readonly guard: RestoreGuard,
    private readonly backlog: ChargeBacklog,
    private readonly settings: Settings,
    private readonly clock: Clock,
  ) {}

  pay(caller: TenantCaller, terms: PaymentParams): Work {
    return {
      tenantId: caller.tenant.id,
      keyScope: keyScopeOf(caller),
      request: terms,
      begin: (identity, deadlineMs) => this.beginPayment(caller, terms, identity, deadlineMs),
      describe: async ({ subjectId }) => {
        const stored = await this.store.payment(subjectId);
        const { payment, clientAction } = await this.refresh.current(stored, { isRetry: true });
        return paymentAnswer(payment, clientAction);
      },
    };
  }

  capture(tenant: Tenant, paymentId: string, amount: number | undefined): Work {
    return this.action('capture', tenant, paymentId, { amount }, (payment, operationId) =>
      withCapture(payment, operationId, amount),
    );
  }

  cancel(tenant: Tenant, paymentId: string): Work {
    return this.action('cancel', tenant, paymentId, {}, (payment, operationId) =>
      withCancel(payment, operationId, this.clock.now()),
    );
  }

  private async beginPayment(
    caller: TenantCaller,
    terms: PaymentParams,
    identity: Identity,
    deadlineMs: number,
  ): Promise<Begun | undefined> {
    // Here and not in the controller, so that a key that was answered under older rules still replays.
    assertStripeAccepts(terms);
    // Checked before the pin too, because a pinned tenant cannot be moved to the right account.
    this.requireKey(caller.tenant.account);
    const account = await this.tenants.pinAccount(caller.tenant);
    this.requireKey(account);
    await this.guard.admit(account, 'intents', deadlineMs);
    // Behind a backlog that outlasts the request, the payment goes straight to the end of the queue.
    const isQueued =
      (await this.backlog.admit(account)) >
      Math.max(this.settings.requestWaitMs, SHORTEST_QUEUE_MS);
    const opened = this.operations.open(identity, 'payment', newId('pay'), chargeQueue(account));
    const claim = isQueued ? { ...opened, ...queuedFor(opened.createdAt) } : opened;
    const tags = {
      deployment: await this.deployment.id(),
      tenant: caller.tenant.name,
      payment: claim.subjectId,
      reference: terms.reference,
      key: keyTag(identity),
    };
    const token = caller.role === 'checkout' ? caller.token : undefined;
    const order = { account, terms, tags, tokenExpiresAt: token?.expiresAt ?? null };
    const payment = newPayment(claim, order, this.settings);
    const alongside = token && (await this.tokens.nextAttempt(token));
    const run = new Run('request', claim, deadlineMs);
    const note = run.note('claim', undefined, claim.kind);

    const claimed = await this.backlog.whileClaiming(
      account,
      this.store.commit({ payment, claim, note, alongside }, run),
    );
    if (!claimed) {
      const { reference } = terms;
      if (reference) {
        await this.guard.vouchFor(account, 'intents', () =>
          this.references.free(caller, identity, reference, deadlineMs),
        );
      }
      return undefined;
    }
    this.guard.claimed(account, 'intents', claim.id);
    if (isQueued) return { operation: claim, done: Promise.resolve(paymentAnswer(payment)) };
    return this.foreground.start(claim, async () => {
      const { payment, clientAction } = await this.driver.advance(
        claimed.payment,
        run,
        JUST_CLAIMED,
      );
      // A decided payment is answered only with the stored bytes, whoever stored them.
      const isWaiting = clientAction && !isDecided(payment);
      return run.answer ?? (isWaiting ? paymentAnswer(payment, clientAction) : undefined);
    });
  }

  private requireKey(account: string): void {
    if (this.providers.accounts.includes(account)) return;
    const detail = `The tenant is on the account "${account}", and ${secretKeyVariable(account)} is not set`;
    throw new CodedError('account_not_configured', detail);
  }

  private action(
    kind: Action['kind'],
    tenant: Tenant,
    paymentId: string,
    request: { amount?: number },
    open: (payment: Payment, operationId: string) => Payment,
  ): Work {
    return {
      tenantId: tenant.id,
      keyScope: '',
      request,
      begin: async (identity, deadlineMs) => {
        await this.guard.admit(tenant.account, 'intents', deadlineMs);
        const claim = this.operations.open(identity, kind, paymentId, otherQueue(tenant.account));
        const run = new Run('request', claim, deadlineMs);
        const claimed = await this.guard.vouchFor(tenant.account, 'intents', () =>
          this.store.claim(paymentId, run, (payment) => ({ payment: open(payment, claim.id) })),
        );
        if (!claimed) return undefined;
        return this.foreground.start(claim, async () => {
          await this.driver.advance(claimed.payment, run, JUST_CLAIMED);
          return run.answer;
        });
      },
      describe: async ({ id: operationId }) =>
        actionAnswer(
          await this.store.payment(paymentId),
          { kind, operationId, ...request },
          this.clock.now(),
        ),
    };
  }
}
