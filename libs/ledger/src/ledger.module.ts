import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Ledger } from './ledger.js';
import { Posting } from './posting.entity.js';

@Module({
  imports: [TypeOrmModule.forFeature([Posting])],
  providers: [Ledger],
  exports: [Ledger],
})
export class LedgerModule {}
