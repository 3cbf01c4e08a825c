import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface Received {
  path: string;
  headers: Record<string, string>;
  body: string;
}

/** A merchant's webhook endpoint on loopback, for the running test. Replace `answer` to misbehave. */
export async function startReceiver(
  answer = (response: ServerResponse): unknown => response.end(),
) {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    receiver.received.push({ path: request.url!, headers: request.headers as any, body });
    receiver.answer(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hooks`,
    received: [] as Received[],
    answer,
    eventIds: () => receiver.received.map(({ headers }) => headers['webhook-id']),
    close: () => server.close().closeAllConnections(),
  };
  onTestFinished(receiver.close);
  return receiver;
}
