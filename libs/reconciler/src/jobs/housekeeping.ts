import { Injectable } from '@nestjs/common';
import { CheckoutTokens } from '#access';
import { after, Clock, HOUR_MS } from '#core';
import { Jobs } from '#db';
import { Operations } from '#operations';
import { Allowances } from '#providers';
import { Inbox } from '../inbox/inbox.js';

/** Drops what is no longer needed, in batches. Payments, keys and postings stay for good. */
@Injectable()
export class Housekeeping {
  constructor(
    jobs: Jobs,
    operations: Operations,
    inbox: Inbox,
    tokens: CheckoutTokens,
    allowances: Allowances,
    clock: Clock,
  ) {
    jobs.define({
      id: 'housekeeping',
      run: async () => {
        await operations.purgeResponses();
        await inbox.purge();
        await tokens.purgeExpired();
        await allowances.purgeExpired();
        return { dueAt: after(clock.now(), HOUR_MS) };
      },
    });
  }
}
