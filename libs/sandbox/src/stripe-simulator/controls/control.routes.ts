import type { FastifyInstance } from 'fastify';
import { DEFAULT_ACCOUNT, type Sandboxes } from '../api/account.sandbox.js';
import { invalidRequest } from '../state/api.error.js';
import { accountControls } from './account.controls.js';
import { isControl } from './control.definition.js';
import { ClockControls } from './traffic.controls.js';

const CONTROL_PREFIX = '/_simulator';

const LOCAL_ORIGIN = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

interface ControlRoute {
  Params: { group: string; name: string };
  Querystring: { account?: string };
}

function controlsByPath(
  sandboxes: Sandboxes,
  account: string,
): Map<string, (input: unknown) => unknown> {
  const groups = {
    ...accountControls(sandboxes.get(account)),
    clock: new ClockControls(sandboxes),
  };
  return new Map(
    Object.entries(groups).flatMap(([group, members]) =>
      Object.entries(members).flatMap(([name, member]) =>
        isControl(member) ? [[`${group}/${name}`, member] as const] : [],
      ),
    ),
  );
}

/** `simulator.faults.add(input)` is `POST /_simulator/faults/add` with the input as JSON. */
export function addControlRoutes(server: FastifyInstance, sandboxes: Sandboxes): void {
  const byAccount = new Map<string, ReturnType<typeof controlsByPath>>();

  server.post<ControlRoute>(`${CONTROL_PREFIX}/:group/:name`, async (request, reply) => {
    // The controls take no key, so a page from the web must not reach them through a browser.
    const { origin } = request.headers;
    if (origin !== undefined && !LOCAL_ORIGIN.test(origin)) {
      throw invalidRequest('Only pages on localhost may steer the simulator.', {}, 403);
    }
    const { account = DEFAULT_ACCOUNT } = request.query;
    const controls = byAccount.get(account) ?? controlsByPath(sandboxes, account);
    byAccount.set(account, controls);

    const path = `${request.params.group}/${request.params.name}`;
    const control = controls.get(path);
    if (!control) {
      const known = [...controls.keys()].join(', ');
      throw invalidRequest(`There is no control ${path}. The controls are: ${known}.`, {}, 404);
    }
    const result = await control(request.body);
    if (typeof result === 'string') return reply.type('text/csv; charset=utf-8').send(result);
    return reply.type('application/json').send(JSON.stringify(result ?? null));
  });
}
