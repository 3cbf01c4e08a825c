import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccountPins } from './accounts/account-pins.js';
import { Allowances } from './governor/allowances.js';
import { PinnedAccount } from './accounts/pinned-account.entity.js';
import { Providers } from './registry/providers.js';

@Module({
  imports: [TypeOrmModule.forFeature([PinnedAccount])],
  providers: [AccountPins, Allowances, Providers],
  exports: [Allowances, Providers],
})
export class ProvidersModule {}
