import { Injectable } from '@nestjs/common';
import { CheckoutTokens } from '#access';
import type { Write } from '#db';
import { Providers } from '#providers';
import type { Run } from '../store/run.js';
import type { Payment } from '../lifecycle/payment.entity.js';
import { close } from '../lifecycle/payment.lifecycle.js';

/** Cards tried with a client secret go straight to Stripe. This counts them against the order's token. */
@Injectable()
export class CardTries {
  constructor(
    private readonly tokens: CheckoutTokens,
    private readonly providers: Providers,
  ) {}

  /** Gives the payment, closing if the token is spent, and the writes to commit with it. */
  async count(payment: Payment, run: Run): Promise<{ payment: Payment; alongside?: Write[] }> {
    const { tenantId, reference, tokenExpiresAt } = payment;
    const token = reference === null ? undefined : await this.tokens.liveFor(tenantId, reference);
    if (!token) return { payment: tokenExpiresAt ? close(payment, 'expired') : payment };

    // Many cards can have been tried since the last reading, and the intent shows only the last.
    const provider = this.providers.payments(payment.account, run.priority);
    const declines = await provider.countDeclines(payment.providerId ?? '');
    const heardOf = payment.failedTries + (payment.failure ? 1 : 0);
    const failedTries = Math.max(heardOf, declines.kind === 'ok' ? declines.value : 0);
    // The payment's claim paid for its first try.
    const unpaid = Math.max(0, failedTries - Math.max(payment.failedTries, 1));
    const { writes, left } = await this.tokens.spend(token, unpaid);
    const counted = { ...payment, failedTries };
    const isSpent = left === 0 && failedTries > payment.failedTries;
    return { payment: isSpent ? close(counted, 'attempts_exhausted') : counted, alongside: writes };
  }
}
