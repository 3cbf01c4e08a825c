import { Controller, Module, Post } from '@nestjs/common';
import { expect, it } from 'vitest';
import type { MerchantCaller } from '#access';
import { newId } from '#core';
import { Database } from '#db';
import { Idempotent, Operations, type Work } from '#operations';
import { Allow, CurrentCaller } from '../../apps/server/src/http/access.decorators.js';
import { startSystem } from '../support/system.js';

it('makes a route that has nothing to do with payments idempotent with one decorator', async () => {
  const issued: string[] = [];

  @Controller('vouchers')
  @Allow('merchant')
  class VouchersController {
    @Post()
    @Idempotent()
    issue(@CurrentCaller() { tenant }: MerchantCaller): Work {
      const operations = system.get(Operations);
      const answerFor = (id: string) => ({ status: 201, body: JSON.stringify({ id }) });
      return {
        tenantId: tenant.id,
        keyScope: '',
        request: {},
        async begin(identity) {
          const operation = operations.open(identity, 'voucher', newId('vou'));
          const answer = answerFor(operation.subjectId);
          const result = await system
            .get(Database)
            .commit([
              operations.claim(operation),
              operations.progress(operation.id, { dueAt: null, answer }),
            ]);
          if (result === 'conflict') return undefined;
          issued.push(operation.subjectId);
          return { operation, done: Promise.resolve(answer) };
        },
        describe: async ({ subjectId }) => answerFor(subjectId),
      };
    }
  }
  @Module({ controllers: [VouchersController] })
  class VouchersModule {}

  const system = await startSystem({ role: 'api', modules: [VouchersModule] });
  const replies = await Promise.all(
    Array.from({ length: 10 }, () => system.api.post('/vouchers', {}, 'one')),
  );

  expect(issued).toHaveLength(1);
  expect(replies.map(({ body }) => body.id)).toEqual(Array(10).fill(issued[0]));
  expect((await system.api.pay({}, 'one')).body.code).toBe('idempotency_key_reused');
});
