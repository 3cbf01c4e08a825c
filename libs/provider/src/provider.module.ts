import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccountPins } from './account-pins.js';
import { PinnedAccount } from './pinned-account.entity.js';
import { Providers } from './providers.js';

@Module({
  imports: [TypeOrmModule.forFeature([PinnedAccount])],
  providers: [AccountPins, Providers],
  exports: [Providers],
})
export class ProviderModule {}
