import { Module } from '@nestjs/common';
import { AccessModule } from '#access';
import { EventsModule } from '#events';
import { LedgerModule } from '#ledger';
import { PaymentsModule } from '#payments';
import { BooksModule } from '#books';
import { HourlySales } from './hourly-sales.js';
import { OpenOperations } from './open-operations.js';
import { Overviews } from './overviews.js';
import { Search } from './search.js';
import { Traces } from './traces.js';

const EXPORTS = [Overviews, Search, Traces, HourlySales];

/** What staff read across every tenant. The only table that it writes is its own sums. */
@Module({
  imports: [AccessModule, EventsModule, LedgerModule, PaymentsModule, BooksModule],
  providers: [...EXPORTS, OpenOperations],
  exports: EXPORTS,
})
export class InsightsModule {}
