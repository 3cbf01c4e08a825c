import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Ledger } from './postings/ledger.js';
import { Posting } from './postings/posting.entity.js';

@Module({
  imports: [TypeOrmModule.forFeature([Posting])],
  providers: [Ledger],
  exports: [Ledger],
})
export class LedgerModule {}
