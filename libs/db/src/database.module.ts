import { Global, Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Settings } from '#core';
import { dataSourceOptions } from './data-source.js';
import { Database } from './database.js';
import { Deployment } from './deployment.js';
import { Job } from './job.entity.js';
import { Jobs } from './jobs.js';
import { Schema } from './schema.js';

/** Each lib adds its own entities with `TypeOrmModule.forFeature`. */
@Global()
@Module({
  imports: [
    TypeOrmModule.forRootAsync({
      inject: [Settings],
      useFactory: (settings: Settings) => ({
        ...dataSourceOptions(settings),
        autoLoadEntities: true,
        toRetry: () => false,
      }),
    }),
    TypeOrmModule.forFeature([Job]),
  ],
  providers: [Database, Deployment, Jobs, Schema],
  exports: [Database, Deployment, Jobs, Schema],
})
export class DatabaseModule {}
