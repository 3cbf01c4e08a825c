import { setMaxListeners } from 'node:events';
import cors from '@fastify/cors';
import { fastify, type FastifyError, type FastifyInstance } from 'fastify';
import { DEFAULT_ACCOUNT, Sandboxes } from './api/account.sandbox.js';
import { addApiRoutes } from './api/api.routes.js';
import { addChallengeRoutes, CHALLENGE_PATH } from './challenge/challenge.routes.js';
import { type AccountControls, accountControls } from './controls/account.controls.js';
import { addControlRoutes } from './controls/control.routes.js';
import { ClockControls } from './controls/traffic.controls.js';
import { ApiError, invalidRequest } from './state/api.error.js';
import { Journal } from './state/journal.store.js';
import { newId } from './state/object.id.js';
import type { WebhookSettings } from './webhooks/webhook.sender.js';

export interface SimulatorOptions {
  /** A free port by default. */
  port?: number;
  /** 127.0.0.1 by default. */
  host?: string;
  /** Where browsers reach the challenge page, if not at `url`. */
  publicUrl?: string;
  /** Keeps the state across restarts. Without it, the state lives in memory. */
  dataDir?: string;
  /** The default account's endpoint. `webhooks.configure` can also set it later. */
  webhook?: WebhookSettings;
  /** Each account's source of time, in milliseconds since 1970. */
  now?: (account: string) => number;
}

/** The simulator's own controls are those of its default account. */
export interface Simulator extends AccountControls {
  /** An origin such as `http://127.0.0.1:12111`. */
  url: string;
  port: number;
  clock: ClockControls;
  /** The account that keys shaped `sk_test_acct_<name>_...` reach. */
  account(name: string): AccountControls;
  close(): Promise<void>;
}

const TASK_CHECK_INTERVAL_MS = 1000;

function asApiError(error: FastifyError): ApiError {
  if (error instanceof ApiError) return error;
  const status = error.statusCode ?? 500;
  const hint = status === 415 ? '. The API takes a form, and the controls take JSON.' : '';
  return invalidRequest(error.message + hint, status >= 500 ? { type: 'api_error' } : {}, status);
}

function createServer(sandboxes: Sandboxes): FastifyInstance {
  const server = fastify({ forceCloseConnections: true, genReqId: () => newId('req') });
  server.register(cors, { exposedHeaders: ['request-id'], maxAge: 600 });
  server.addHook('onSend', async (request, reply) => {
    // Being asynchronous, this also lets the journal write before any answer leaves.
    await Promise.resolve();
    reply.headers({
      'request-id': request.id,
      date: new Date(sandboxes.clock.nowMs()).toUTCString(),
    });
  });
  server.setErrorHandler((error: FastifyError, _request, reply) => {
    const { status, body } = asApiError(error);
    return reply.status(status).send({ error: body });
  });
  server.setNotFoundHandler(({ method, url }) => {
    throw invalidRequest(`Unrecognized request URL (${method}: ${url}).`, {}, 404);
  });
  addControlRoutes(server, sandboxes);
  // A scope of their own, because these take forms where the controls take JSON.
  server.register((forms, _options, done) => {
    addApiRoutes(forms, sandboxes);
    addChallengeRoutes(forms, sandboxes);
    done();
  });
  return server;
}

export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const journal = await Journal.open(options.dataDir);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const now = options.now ?? (() => Date.now());
  const challengePageUrl = () => new URL(CHALLENGE_PATH, options.publicUrl ?? url()).href;
  const sandboxes = new Sandboxes(journal, now, challengePageUrl, closing.signal);
  const server = createServer(sandboxes);
  const url = (): string => server.listeningOrigin;
  const timer = setInterval(() => sandboxes.runDueTasks(), TASK_CHECK_INTERVAL_MS).unref();
  const account = (name: string) => accountControls(sandboxes.get(name));
  const close = async () => {
    clearInterval(timer);
    closing.abort();
    await server.close();
    journal.close();
  };

  const controls = account(DEFAULT_ACCOUNT);
  try {
    controls.webhooks.configure(options.webhook);
    await server.listen({ port: options.port ?? 0, host: options.host ?? '127.0.0.1' });
  } catch (error) {
    await close();
    throw error;
  }
  const port = Number(new URL(url()).port);
  return { ...controls, url: url(), port, clock: new ClockControls(sandboxes), account, close };
}
