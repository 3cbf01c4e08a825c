// The usual way to take a payment once in Nest: an idempotency interceptor on Redis, a row, and one
// Stripe call. usage: peer.ts express|fastify
import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { Body, Controller, Headers, Module, Post, ValidationPipe } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { InjectRepository, TypeOrmModule } from '@nestjs/typeorm';
import { Idempotent, NodeIdempotencyModule, StorageAdapterEnum } from '@node-idempotency/nestjs';
import { IsIn, IsInt, IsOptional, IsString, Length, MaxLength, Min } from 'class-validator';
import Stripe from 'stripe';
import { Column, Entity, Index, PrimaryColumn, Repository } from 'typeorm';

@Entity('payments')
class Payment {
  @PrimaryColumn({ length: 36 }) id!: string;
  @Column() status!: string;
  @Column('int') amount!: number;
  @Column({ length: 3 }) currency!: string;
  @Index() @Column({ nullable: true }) reference?: string;
  @Column({ nullable: true }) providerId?: string;
  @Column('datetime', { precision: 3 }) createdAt!: Date;
}

class PaymentRequest {
  @IsInt() @Min(1) amount!: number;
  @IsString() @Length(3, 3) currency!: string;
  @IsString() @MaxLength(255) payment_method!: string;
  @IsOptional() @IsString() @MaxLength(200) reference?: string;
  @IsOptional() @IsIn(['automatic', 'manual']) capture_method?: 'automatic' | 'manual';
}

const stripe = new Stripe('sk_test_bench', {
  protocol: 'http',
  host: '127.0.0.1',
  port: process.env.STRIPE_PORT,
  telemetry: false,
});

@Controller('payments')
class PaymentsController {
  constructor(@InjectRepository(Payment) private readonly payments: Repository<Payment>) {}

  // `insert` and `update`, since `save` would add a transaction and a read to each write.
  @Post()
  @Idempotent({ enforceIdempotency: true })
  async pay(@Body() request: PaymentRequest, @Headers('idempotency-key') idempotencyKey: string) {
    const { reference, ...terms } = request;
    const { amount, currency } = terms;
    const payment = { id: randomUUID(), amount, currency, reference, createdAt: new Date() };
    await this.payments.insert({ ...payment, status: 'pending' });
    const intent = await stripe.v1.paymentIntents.create(
      {
        ...terms,
        confirm: true,
        automatic_payment_methods: { enabled: true, allow_redirects: 'never' },
        metadata: { payment: payment.id },
      },
      { idempotencyKey },
    );
    const outcome = { status: intent.status, providerId: intent.id };
    await this.payments.update(payment.id, outcome);
    return { ...payment, ...outcome };
  }
}

@Module({
  imports: [
    TypeOrmModule.forRoot({
      type: 'mysql',
      url: process.env.DATABASE_URL,
      entities: [Payment],
      synchronize: true,
      poolSize: 10,
    }),
    TypeOrmModule.forFeature([Payment]),
    NodeIdempotencyModule.forRootAsync({
      storage: { adapter: StorageAdapterEnum.redis, options: { url: process.env.REDIS_URL } },
    }),
  ],
  controllers: [PaymentsController],
})
class PeerModule {}

const app = await (process.argv[2] === 'fastify'
  ? NestFactory.create(PeerModule, new FastifyAdapter())
  : NestFactory.create(PeerModule));
app.useGlobalPipes(new ValidationPipe({ whitelist: true, transform: true }));
await app.listen(0, '127.0.0.1');
console.log(`listening on ${await app.getUrl()}`);
