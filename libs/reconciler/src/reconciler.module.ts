import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AccessModule } from '#access';
import { PaymentsModule } from '#payments';
import { ProviderModule } from '#provider';
import { Housekeeping } from './housekeeping.js';
import { Inbox } from './inbox.js';
import { ProviderEvent } from './provider-event.entity.js';
import { Reconciler } from './reconciler.js';
import { Sweep } from './sweep.js';

@Module({
  imports: [
    TypeOrmModule.forFeature([ProviderEvent]),
    AccessModule,
    PaymentsModule,
    ProviderModule,
  ],
  providers: [Reconciler, Inbox, Sweep, Housekeeping],
  exports: [Reconciler, Inbox],
})
export class ReconcilerModule {}
