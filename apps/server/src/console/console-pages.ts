import { join } from 'node:path';
import { fastifyStatic } from '@fastify/static';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { builtPage } from './built-page.js';

const PAGES = builtPage('finance');

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

/** A Fastify plugin, so its hook runs for no other route. The pages hold no data and need no key. */
export async function consolePages(scope: FastifyInstance): Promise<void> {
  scope.addHook('onRequest', (_request, reply, done) => {
    reply.headers(HEADERS);
    done();
  });
  // Each asset's name holds a hash of its content.
  await scope.register(fastifyStatic, {
    root: join(PAGES, 'assets'),
    prefix: '/console/assets/',
    maxAge: '1y',
    immutable: true,
  });
  const sendPage = (_request: unknown, reply: FastifyReply): FastifyReply =>
    reply
      .header('cache-control', 'no-cache')
      .sendFile('index.html', PAGES, { cacheControl: false });
  scope.get('/console', sendPage).get('/console/*', sendPage);
}
