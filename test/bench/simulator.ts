import assert from 'node:assert/strict';
import type { AccountControls } from '#sandbox/stripe-simulator';
import { Api } from '../support/api.js';
import type { Bench } from './bench.js';
import { PAYONCE, startProgram } from './programs.js';

const REPLY_MS = 200;

export type Limits = NonNullable<Parameters<AccountControls['limits']['set']>[0]>;
export type Simulator = Awaited<ReturnType<typeof startSimulator>>;
export type Account = Simulator['main'];

/** Stripe's limits in live mode. */
export const ACCOUNT_LIMIT = { perSecond: 100 };
export const ENDPOINT_LIMIT = { ...ACCOUNT_LIMIT, perEndpoint: 25 };

/** `payonce simulator`, with two accounts. Each call that it serves takes 200 ms. */
export async function startSimulator(bench: Bench) {
  const command = [process.execPath, PAYONCE, 'simulator', '--port', '0'];
  const { pid, address: url } = await startProgram(bench, command, {
    ready: /listening on (\S+)\n/,
  });
  const [main, eu] = [accountAt(url, ''), accountAt(url, '?account=eu')];
  for (const { faults } of [main, eu]) {
    await faults('add', { kind: 'delay_reply', delayMs: REPLY_MS, count: 'always' });
  }
  return { pid, url, main, eu };
}

/** `faults('add', input)` is the simulator's `faults.add(input)`, over HTTP. */
function accountAt(url: string, query: string) {
  function group<Group extends 'calls' | 'charges' | 'faults' | 'limits' | 'webhooks'>(
    name: Group,
  ) {
    type Controls = AccountControls[Group];
    type Control<Name extends keyof Controls> = Extract<Controls[Name], (...input: any) => unknown>;
    return async <Name extends keyof Controls & string>(
      control: Name,
      input?: Parameters<Control<Name>>[0],
    ): Promise<ReturnType<Control<Name>>> => {
      const reply = await new Api(url).post(`/_simulator/${name}/${control}${query}`, input);
      assert.equal(reply.status, 200, reply.text);
      return reply.body;
    };
  }
  return {
    calls: group('calls'),
    charges: group('charges'),
    faults: group('faults'),
    limits: group('limits'),
    webhooks: group('webhooks'),
  };
}

/** Answers these calls, or all, with 503 until the returned function is called. */
export async function startOutage(
  account: Account,
  call?: Parameters<AccountControls['faults']['add']>[0]['call'],
) {
  const { id } = await account.faults('add', { call, kind: 'proxy_503', count: 'always' });
  return () => account.faults('clear', { id });
}
