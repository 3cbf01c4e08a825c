import { Global, Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Runner } from './runner/runner.js';
import { Operation } from './store/operation.entity.js';
import { Operations } from './store/operations.js';

/** Global, so that `@Idempotent()` needs no import in the route's module. */
@Global()
@Module({
  imports: [TypeOrmModule.forFeature([Operation])],
  providers: [Operations, Runner],
  exports: [Operations, Runner],
})
export class OperationsModule {}
