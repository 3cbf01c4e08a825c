import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ApiKey } from './api-key.entity.js';
import { CheckoutAttempt, CheckoutToken } from './checkout-token.entity.js';
import { CheckoutTokens } from './checkout-tokens.js';
import { Keys } from './keys.js';
import { StaffSession } from './staff-session.entity.js';
import { StaffSessions } from './staff-sessions.js';
import { Tenant } from './tenant.entity.js';
import { Tenants } from './tenants.js';

@Module({
  imports: [
    TypeOrmModule.forFeature([Tenant, ApiKey, CheckoutToken, CheckoutAttempt, StaffSession]),
  ],
  providers: [Tenants, Keys, CheckoutTokens, StaffSessions],
  exports: [Tenants, Keys, CheckoutTokens, StaffSessions],
})
export class AccessModule {}
