import { Injectable } from '@nestjs/common';
import { CheckoutTokens, type Tenant, type TenantCaller } from '#access';
import { newId, Settings } from '#core';
import { Deployment } from '#db';
import { type Begun, type Identity, Operations, type Work } from '#idempotency';
import type { PaymentTerms } from '#provider';
import { Foreground } from '../foreground.js';
import { Run } from '../run.js';
import { PaymentStore } from '../store/payment.store.js';
import { keyScopeOf, keyTag } from '../identities.js';
import { withCancel, withCapture } from './payment.actions.js';
import { actionAnswer, isDecided, paymentAnswer } from './payment.answer.js';
import { PaymentDriver } from './payment.driver.js';
import { type Action, type Payment } from './payment.entity.js';
import { newPayment } from './payment.state.js';
import { References } from './references.js';
import { ShopperRefresh } from './shopper-refresh.js';

const JUST_CLAIMED = { justClaimed: true };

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
      if (terms.reference) await this.references.free(identity, terms.reference, deadlineMs);
      return undefined;
    }
    return this.foreground.start(claim, async () => {
      const { payment, prompt } = await this.driver.advance(claimed.payment, run, JUST_CLAIMED);
      // A decided payment is answered only with the stored bytes, whoever stored them.
      const isWaiting = prompt && !isDecided(payment);
      return run.answer ?? (isWaiting ? paymentAnswer(payment, prompt) : undefined);
    });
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
          await this.driver.advance(claimed.payment, run, JUST_CLAIMED);
          return run.answer;
        });
      },
      describe: async ({ id: operationId }) =>
        actionAnswer(await this.store.payment(paymentId), { kind, operationId, ...request }),
    };
  }
}
