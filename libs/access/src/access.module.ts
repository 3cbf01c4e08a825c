import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ApiKey } from './api-key.entity.js';
import { CheckoutAttempt, CheckoutToken } from './checkout-token.entity.js';
import { CheckoutTokens } from './checkout-tokens.js';
import { Keys } from './keys.js';
import { Tenant } from './tenant.entity.js';
import { Tenants } from './tenants.js';

@Module({
  imports: [TypeOrmModule.forFeature([Tenant, ApiKey, CheckoutToken, CheckoutAttempt])],
  providers: [Tenants, Keys, CheckoutTokens],
  exports: [Tenants, Keys, CheckoutTokens],
})
export class AccessModule {}
