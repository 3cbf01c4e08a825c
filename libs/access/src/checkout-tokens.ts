import { Injectable } from '@nestjs/common';
import { after, Clock, CodedError, digest, HOUR_MS, newSecret } from '#core';
import { Database, type Table, type Write } from '#db';
import type { CheckoutCaller } from './caller.js';
import { CheckoutAttempt, CheckoutToken } from './checkout-token.entity.js';
import { Tenants } from './tenants.js';

export const CHECKOUT_TOKEN_PREFIX = 'po_checkout';
// Long enough to find a card and pass a bank's challenge.
const LIFETIME_MS = HOUR_MS;
// Enough for a shopper who tries each card in their wallet, too few to test stolen ones.
export const MAX_CHECKOUT_ATTEMPTS = 5;

@Injectable()
export class CheckoutTokens {
  private readonly tokens: Table<CheckoutToken>;
  private readonly attempts: Table<CheckoutAttempt>;

  constructor(
    private readonly database: Database,
    private readonly tenants: Tenants,
    private readonly clock: Clock,
  ) {
    this.tokens = database.table(CheckoutToken);
    this.attempts = database.table(CheckoutAttempt);
  }

  /** Revokes any earlier token for the reference. */
  async mint(
    tenantId: string,
    reference: string,
    terms: object,
  ): Promise<{ secret: string; expiresAt: Date }> {
    const secret = newSecret(CHECKOUT_TOKEN_PREFIX);
    const expiresAt = after(this.clock.now(), LIFETIME_MS);
    const values = [digest(secret), JSON.stringify(terms), expiresAt];
    await this.database.execute(
      `INSERT INTO checkout_tokens (tenant_id, reference, secret_digest, terms, expires_at)
       VALUES (?, ?, ?, ?, ?) ON DUPLICATE KEY UPDATE secret_digest = ?, terms = ?, expires_at = ?`,
      [tenantId, reference, ...values, ...values],
    );
    return { secret, expiresAt };
  }

  /** Never cached: a replaced token must stop at once, as it may carry an old price. */
  async authenticate(secret: string): Promise<CheckoutCaller | undefined> {
    const [token] = await this.tokens.select('WHERE secret_digest = ? AND expires_at > ?', [
      digest(secret),
      this.clock.now(),
    ]);
    return token && { role: 'checkout', tenant: await this.tenants.get(token.tenantId), token };
  }

  /** The write that spends an attempt, for the payment's own claim. Two racers pick the same number. */
  async nextAttempt({ secretDigest: tokenDigest, expiresAt }: CheckoutToken): Promise<Write> {
    const spent = await this.attempts.select('WHERE token_digest = ?', [tokenDigest]);
    if (spent.length >= MAX_CHECKOUT_ATTEMPTS) {
      const detail = `A checkout token allows ${MAX_CHECKOUT_ATTEMPTS} payments; ask the shop for a new one`;
      throw new CodedError('attempts_exhausted', detail);
    }
    return this.attempts.insert({ tokenDigest, number: spent.length + 1, expiresAt });
  }

  async purgeExpired(): Promise<void> {
    for (const { name } of [this.tokens, this.attempts]) {
      await this.database.executeInBatches(`DELETE FROM ${name} WHERE expires_at < ?`, [
        this.clock.now(),
      ]);
    }
  }
}
