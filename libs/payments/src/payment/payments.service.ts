import { Injectable } from '@nestjs/common';
import { CheckoutTokens, type Tenant, type TenantCaller } from '#access';
import { CodedError, newId, Settings, untilDeadline } from '#core';
import { Deployment } from '#db';
import { type Begun, type Identity, Operations, type Work } from '#idempotency';
import type { PaymentTerms } from '#provider';
import { Foreground } from '../foreground.js';
import { Run } from '../run.js';
import { PaymentStore } from '../store/payment.store.js';
import { keyScopeOf, keyTag } from '../identities.js';
import { withCancel, withCapture } from './payment.actions.js';
import { PaymentDriver } from './payment.driver.js';
import { type Action, isClosed, type Payment, waitsOnShopper } from './payment.entity.js';
import { newPayment } from './payment.state.js';
import { actionAnswer, isDecided, paymentAnswer, paymentView } from './payment.view.js';
import { ShopperRefresh } from './shopper-refresh.js';

// Closing takes two Stripe calls, so it gets this long even when requests are set not to wait.
const SHORTEST_CLOSE_WAIT_MS = 2_000;

/** Pay, capture and cancel, each as work for `@Idempotent()`: claim, then through the one door. */
@Injectable()
export class PaymentsService {
  constructor(
    private readonly store: PaymentStore,
    private readonly driver: PaymentDriver,
    private readonly refresh: ShopperRefresh,
    private readonly foreground: Foreground,
    private readonly operations: Operations,
    private readonly tokens: CheckoutTokens,
    private readonly deployment: Deployment,
    private readonly settings: Settings,
  ) {}

  pay(caller: TenantCaller, terms: PaymentTerms): Work {
    return {
      tenantId: caller.tenant.id,
      keyScope: keyScopeOf(caller),
      request: terms,
      begin: (identity, deadlineMs) => this.beginPayment(caller, terms, identity, deadlineMs),
      describe: async ({ subjectId }) => {
        const { payment, prompt } = await this.refresh.current(await this.store.payment(subjectId));
        return paymentAnswer(payment, prompt);
      },
    };
  }

  capture(tenant: Tenant, paymentId: string, amount: number | undefined): Work {
    return this.action('capture', tenant, paymentId, { amount }, (payment, operationId) =>
      withCapture(payment, operationId, amount),
    );
  }

  cancel(tenant: Tenant, paymentId: string): Work {
    return this.action('cancel', tenant, paymentId, {}, withCancel);
  }

  private async beginPayment(
    caller: TenantCaller,
    terms: PaymentTerms,
    identity: Identity,
    deadlineMs: number,
  ): Promise<Begun | undefined> {
    const claim = this.operations.open(identity, 'payment', newId('pay'));
    const tags = {
      deployment: await this.deployment.id(),
      tenant: caller.tenant.name,
      payment: claim.subjectId,
      reference: terms.reference,
      key: keyTag(identity),
    };
    const payment = newPayment(
      claim,
      { account: caller.tenant.account, terms, tags },
      this.settings,
    );
    const alongside =
      caller.role === 'checkout' ? [await this.tokens.nextAttempt(caller.token)] : [];
    const run = new Run('request', claim, deadlineMs);
    const note = run.note('claim', undefined, claim.kind);

    const claimed = await this.store.commit({ payment, claim, note, alongside }, run);
    if (!claimed) {
      if (terms.reference) await this.freeReference(identity, terms.reference, deadlineMs);
      return undefined;
    }
    return this.foreground.start(claim, async () => {
      const { payment, prompt } = await this.driver.advance(claimed, run, { inSync: true });
      const isAtRest = !isDecided(payment) && payment.status !== 'pending' && !run.error;
      return run.answer ?? (isAtRest ? paymentAnswer(payment, prompt) : undefined);
    });
  }

  /** Returns when the claim is worth trying again, and throws while another payment stands. */
  private async freeReference(
    identity: Identity,
    reference: string,
    deadlineMs: number,
  ): Promise<void> {
    let standing = await this.store.holderOf(identity.tenantId, reference);
    // In this order: if the holder is this key's own payment, its operation is visible by now.
    if (!standing || (await this.operations.find(identity))) return;

    if (waitsOnShopper(standing)) {
      const untilMs = Math.max(deadlineMs, Date.now() + SHORTEST_CLOSE_WAIT_MS);
      const run = new Run('request', undefined, untilMs);
      const closing = this.driver.advance(standing, run, { inSync: false, replacing: true });
      standing = (await untilDeadline(closing, untilMs))?.payment ?? standing;
    }
    if (isClosed(standing)) return;
    const members = { payment: paymentView(standing) };
    if (waitsOnShopper(standing)) {
      const detail = `Stripe has not yet confirmed that ${standing.id} is cancelled`;
      throw new CodedError('reference_closing', detail, members);
    }
    const detail = `${standing.id} is ${standing.status}; a reference is free again only once its payment has failed or been cancelled`;
    throw new CodedError('reference_in_use', detail, members);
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
        const claim = this.operations.open(identity, kind, paymentId);
        const run = new Run('request', claim, deadlineMs);
        const claimed = await this.store.claim(paymentId, run, (payment) => ({
          payment: open(payment, claim.id),
        }));
        if (!claimed) return undefined;
        return this.foreground.start(claim, async () => {
          await this.driver.advance(claimed, run, { inSync: true, maySendCapture: true });
          return run.answer;
        });
      },
      describe: async ({ id: operationId }) =>
        actionAnswer(await this.store.payment(paymentId), { kind, operationId, ...request }),
    };
  }
}
