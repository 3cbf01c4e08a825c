import { Controller, Module, Post } from '@nestjs/common';
import { expect, it } from 'vitest';
import type { MerchantCaller } from '#access';
import { newId } from '#core';
import { Database } from '#db';
import {
  ConflictError,
  Idempotent,
  Keyed,
  type KeyedRequest,
  Operations,
  Runner,
} from '#operations';
import { Allow, CurrentCaller } from '../../apps/server/src/http/access.decorators.js';
import { startSystem } from '../support/system.js';

it('makes a route that has nothing to do with payments idempotent', async () => {
  const issued: string[] = [];

  @Controller('vouchers')
  @Allow('merchant')
  class VouchersController {
    @Post()
    @Idempotent()
    issue(@Keyed() request: KeyedRequest, @CurrentCaller() { tenant }: MerchantCaller) {
      const operations = system.get(Operations);
      const responseFor = (id: string) => ({ status: 201, body: JSON.stringify({ id }) });
      return system.get(Runner).once(request, {
        tenantId: tenant.id,
        body: {},
        async claim(identity) {
          const operation = operations.open(identity, 'voucher', newId('vou'));
          const response = responseFor(operation.subjectId);
          const conflict = await system
            .get(Database)
            .commit([
              operations.claim(operation),
              operations.progress(operation.id, { dueAt: null, response }),
            ]);
          if (conflict) throw new ConflictError('key_taken', operation.subjectId);
          issued.push(operation.subjectId);
          return { operation, response };
        },
        describe: async ({ subjectId }) => responseFor(subjectId),
      });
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
