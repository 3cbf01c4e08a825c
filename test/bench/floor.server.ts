// The least that a Nest service with an interceptor and our two Stripe calls can do. It keeps its
// answers in memory, and has no database, authentication, validation or log.
import 'reflect-metadata';
import {
  Body,
  type CallHandler,
  Controller,
  type ExecutionContext,
  Headers,
  Module,
  Post,
  UseInterceptors,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { tap } from 'rxjs';
import Stripe from 'stripe';
import { SingleAttemptHttpClient } from '../../libs/providers/src/stripe/single-attempt.http-client.js';

const stripe = new Stripe('sk_test_bench', {
  httpClient: new SingleAttemptHttpClient(process.env.STRIPE_API_BASE!, 20_000),
  telemetry: false,
});
const answers = new Map<string, string>();

class MarkReplays {
  intercept(context: ExecutionContext, next: CallHandler<string>) {
    const [{ headers }, reply] = context.getArgs<[FastifyRequest, FastifyReply]>();
    const key = headers['idempotency-key'] as string;
    if (answers.has(key)) reply.header('idempotent-replayed', 'true');
    reply.type('application/json');
    return next.handle().pipe(tap((answer) => answers.set(key, answer)));
  }
}

@Controller('payments')
class PaymentsController {
  @Post()
  @UseInterceptors(MarkReplays)
  async pay(@Body() body: Record<string, unknown>, @Headers('idempotency-key') key: string) {
    const answer = answers.get(key);
    if (answer) return answer;
    const { amount, currency, payment_method, reference } = body;
    const post = (path: string, parameters: Record<string, unknown>) =>
      stripe.rawRequest('POST', `/v1/payment_intents${path}`, parameters, {
        idempotencyKey: key + path,
      });
    const { id } = await post('', { amount, currency, metadata: { reference } });
    const { status } = await post(`/${id}/confirm`, { payment_method });
    return JSON.stringify({ id, status, ...body });
  }
}

@Module({ controllers: [PaymentsController] })
class FloorModule {}

const app = await NestFactory.create(FloorModule, new FastifyAdapter());
await app.listen(0, '127.0.0.1');
console.log(`listening on ${await app.getUrl()}`);
