import fastifyStatic from '@fastify/static';
import { type DynamicModule, Module } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import type { Simulator } from '#sandbox/stripe-simulator';
import { builtPage } from '../console/built-page.js';
import { DemoShop, SIMULATOR } from './demo-shop.js';
import { DemoController } from './demo.controller.js';

/** The demo checkout and its shop. Only `payonce dev` adds it. */
@Module({ controllers: [DemoController], providers: [DemoShop] })
export class DemoModule {
  static on(simulator: Simulator): DynamicModule {
    return { module: DemoModule, providers: [{ provide: SIMULATOR, useValue: simulator }] };
  }

  constructor({ httpAdapter }: HttpAdapterHost) {
    httpAdapter.getInstance<FastifyInstance>().register(fastifyStatic, {
      root: builtPage('demo'),
      prefix: '/demo',
      redirect: true,
      decorateReply: false,
    });
  }
}
