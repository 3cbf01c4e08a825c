import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import type { Bench } from './bench.js';
import { sharedProcesses } from './payonce.side.js';
import { pathOf, startProgram, typescriptCommand } from './programs.js';
import type { Side, StripeProgram } from './side.js';
import { startStripeStub } from './stripe-stub.js';

/** Checks for Redis and wrk, and installs the peer's packages if they are missing or out of date. */
export function preparePeer() {
  if (['redis-server', 'wrk'].some((program) => spawnSync(program, ['--version']).error)) {
    const install =
      process.platform === 'darwin'
        ? 'brew install redis wrk'
        : 'sudo apt-get install redis-server wrk';
    throw new Error(`Comparing with the peer needs redis-server and wrk on PATH. Run: ${install}`);
  }
  const changedMs = (file: string) =>
    statSync(pathOf(file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedMs('peer/node_modules/.package-lock.json') >= changedMs('peer/package-lock.json'))
    return;
  console.error("Installing the peer's dependencies...");
  const words = ['ci', '--ignore-scripts', '--no-audit', '--no-fund'];
  const { status, stderr } = spawnSync('npm', words, { cwd: pathOf('peer') });
  if (status !== 0) throw new Error(`npm ci failed in test/bench/peer:\n${stderr}`);
}

type Platform = 'express' | 'fastify';

export async function startPeer(bench: Bench, platform: Platform) {
  return startPeerOn(bench, platform, await startStripeStub(bench));
}

export async function startPeerOn<Stripe extends StripeProgram>(
  bench: Bench,
  platform: Platform,
  stripe: Stripe,
): Promise<Side<Stripe>> {
  const [databaseUrl, redis] = await Promise.all([bench.createDatabase(), startRedis(bench)]);
  const { pid, address: url } = await startProgram(
    bench,
    typescriptCommand('peer/peer.ts', platform),
    {
      env: {
        DATABASE_URL: databaseUrl,
        REDIS_URL: redis.url,
        STRIPE_PORT: new URL(stripe.url).port,
      },
      ready: /listening on (\S+)\n/,
    },
  );
  const processes = { service: pid, redis: redis.pid, ...sharedProcesses(bench, stripe.pid) };
  return { url, secret: 'unchecked', databaseUrl, stripe, processes };
}

/** Shows how much of a target is left once the framework and the two calls are paid for. */
export async function startFloor(bench: Bench): Promise<Side> {
  const stripe = await startStripeStub(bench);
  const { pid, address: url } = await startProgram(bench, typescriptCommand('floor.server.ts'), {
    env: { STRIPE_API_BASE: stripe.url },
    ready: /listening on (\S+)\n/,
  });
  const processes = { service: pid, stub: stripe.pid, load: process.pid };
  return { url, secret: 'unchecked', databaseUrl: 'none', stripe, processes };
}

/** With Redis's defaults, under which a write does not wait for the disk. */
async function startRedis(bench: Bench) {
  // Redis cannot choose a port for itself.
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), 'close');
  const command = ['redis-server', '--bind', '127.0.0.1', '--port', String(port)];
  const { pid } = await startProgram(bench, command, { ready: /(Ready) to accept connections/ });
  return { pid, url: `redis://127.0.0.1:${port}` };
}
