import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { type IncomingMessage, request, type Server } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Keys } from '#access';
import { MINUTE_MS } from '#core';
import { BATCH_ROWS } from '../../libs/books/src/files/statement-file.js';
import { RunStore } from '../../libs/books/src/store/run.store.js';
import { eventually, startSystem, type System } from '../support/system.js';

const CSV = [
  'balance_transaction_id,created_utc,currency,gross,fee,reporting_category',
  ...Array.from(
    { length: 3.5 * BATCH_ROWS },
    (_, n) => `txn_${n},2026-03-01 10:00:00,usd,10.00,0.59,charge`,
  ),
].join('\n');

/** Sends the whole file without ending the request, and waits until its run exists. */
async function beginUpload(system: System, url = system.service.url) {
  const { secret } = await system.get(Keys).create({ role: 'finance', name: 'Ada' });
  const upload = request(`${url}/reconciliation/runs/upload`, {
    method: 'POST',
    headers: { authorization: `Bearer ${secret}`, 'content-type': 'text/csv' },
  });
  upload.on('error', () => undefined).write(CSV);
  onTestFinished(() => void upload.destroy());
  await eventually(async () => expect(await runs(system)).toEqual([{ status: 'running' }]));
  return upload;
}

const runs = (system: System) => system.sql('SELECT status FROM statement_runs');

async function nextRequest(system: System) {
  const [incoming] = await once(system.service.app.getHttpServer() as Server, 'request');
  return incoming as IncomingMessage;
}

async function expectNothingLeft(system: System) {
  await eventually(async () => expect(await runs(system)).not.toEqual([{ status: 'running' }]));
  for (const table of ['statement_runs', 'statement_batches', 'statement_rows'])
    expect(await system.sql(`SELECT 1 FROM ${table} LIMIT 1`), table).toEqual([]);
  expect(system.logs.join()).not.toContain('a request failed');
}

test('hanging up while the file is on its way leaves nothing', async () => {
  const system = await startSystem({ role: 'api' });

  (await beginUpload(system)).destroy();

  await expectNothingLeft(system);
});

test.each([1, 4])('hanging up while batch %i of 4 is stored leaves nothing', async (number) => {
  const system = await startSystem({ role: 'api' });
  const [{ socket }, upload] = await Promise.all([nextRequest(system), beginUpload(system)]);
  const store = system.get(RunStore);
  const append = store.append.bind(store);
  vi.spyOn(store, 'append').mockImplementation(async (run, last, readings) => {
    if (last.number + 1 === number) {
      upload.destroy();
      await once(socket, 'close');
    }
    return append(run, last, readings);
  });

  upload.end();

  await expectNothingLeft(system);
});

test('an upload that sends nothing for a minute is ended', async () => {
  const system = await startSystem({ role: 'api' });
  const [{ socket }] = await Promise.all([nextRequest(system), beginUpload(system)]);

  expect(socket.timeout).toBe(MINUTE_MS);
  socket.setTimeout(1);

  await expectNothingLeft(system);
});

test('a file that has arrived may take any time to read', async () => {
  const system = await startSystem({ role: 'api' });
  const [incoming, upload] = await Promise.all([nextRequest(system), beginUpload(system)]);

  upload.end();
  await once(incoming, 'end');

  expect(incoming.socket.timeout).toBeFalsy();
  expect((await once(upload, 'response'))[0].statusCode).toBe(202);
});

test('an upload whose process is killed leaves no file, and a worker ends its run', async () => {
  const system = await startSystem({ role: 'api' });
  const folder = await mkdtemp(join(tmpdir(), 'uploads-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const service = await system.spawn('api', { TMPDIR: folder });
  const upload = await beginUpload(system, service.url);
  // More than the sockets between the two can hold, so the service has begun to save it.
  await new Promise((sent) => upload.write(CSV.repeat(100), sent));

  await service.end('SIGKILL');

  expect(await readdir(folder)).toEqual([]);
  await system.reconcile(MINUTE_MS);
  expect(await runs(system)).toEqual([{ status: 'incomplete' }]);
});
