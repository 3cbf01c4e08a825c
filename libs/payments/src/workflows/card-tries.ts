import { Injectable } from '@nestjs/common';
import { CheckoutTokens } from '#access';
import type { Write } from '#db';
import type { Execution } from '#operations';
import { Providers } from '#providers';
import type { Payment } from '../lifecycle/payment.entity.js';
import { close } from '../lifecycle/payment.lifecycle.js';
import { priorityOf } from '../lifecycle/priority.js';

/** Cards tried with a client secret go straight to the provider. This counts them against the order's token. */
@Injectable()
export class CardTries {
  constructor(
    private readonly tokens: CheckoutTokens,
    private readonly providers: Providers,
  ) {}

  /** Gives the payment, closing if the token is spent, and the writes to commit with it. */
  async count(
    payment: Payment,
    execution: Execution,
  ): Promise<{ payment: Payment; extraWrites?: Write[] }> {
    const { tenantId, reference, tokenExpiresAt } = payment;
    const token = reference === null ? undefined : await this.tokens.liveFor(tenantId, reference);
    if (!token) return { payment: tokenExpiresAt ? close(payment, 'expired') : payment };

    // Many cards can have been tried since the last read, and a read shows only the last of them.
    const connector = this.providers.connector(payment.account, priorityOf(execution));
    const declines = await connector.countDeclines(payment.providerId ?? '');
    const heardOf = payment.failedTries + (payment.failure ? 1 : 0);
    const failedTries = Math.max(heardOf, declines.kind === 'ok' ? declines.value : 0);
    // The payment's claim has already spent one attempt, for its first try.
    const uncounted = Math.max(0, failedTries - Math.max(payment.failedTries, 1));
    const { writes, left } = await this.tokens.spend(token, uncounted);
    const counted = { ...payment, failedTries };
    const isSpent = left === 0 && failedTries > payment.failedTries;
    return {
      payment: isSpent ? close(counted, 'attempts_exhausted') : counted,
      extraWrites: writes,
    };
  }
}
