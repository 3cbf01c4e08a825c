import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { MerchantEvent } from './event.entity.js';
import { Outbox } from './outbox.js';

@Module({
  imports: [TypeOrmModule.forFeature([MerchantEvent])],
  providers: [Outbox],
  exports: [Outbox],
})
export class EventsModule {}
