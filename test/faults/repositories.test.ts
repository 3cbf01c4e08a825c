import { expect, it } from 'vitest';
import { Keys } from '#access';
import { Database } from '#db';
import { startDatabaseProxy } from '../support/database-proxy.js';
import { failFirstInsert } from '../support/database.js';
import { startSystem } from '../support/system.js';

const SIGN_IN = /INSERT INTO `staff_sessions`/;

/** Signing in to the console writes through a repository. */
async function start() {
  const system = await startSystem({ role: 'api' });
  const proxy = await startDatabaseProxy(system.database.url);
  const replica = await system.replica('api', { DATABASE_URL: proxy.url });
  const { secret } = await system.get(Keys).create({ role: 'finance', name: 'Tester' });
  const staff = system.api.at(replica.url).as(secret);
  const signIn = () => staff.send('POST', '/reconciliation/session', {});
  const database = replica.app.get(Database);

  const failOnce = (errno: number) => failFirstInsert(system.database.url, 'staff_sessions', errno);
  return { system, proxy, database, signIn, failOnce };
}

type Setup = Awaited<ReturnType<typeof start>>;

it.each<[string, (setup: Setup) => unknown]>([
  ['hangs', ({ proxy }) => void proxy.hold(SIGN_IN, 'request')],
  ['drops the connection', ({ proxy }) => void proxy.lose(SIGN_IN, 'request')],
  ['is read-only', ({ failOnce }) => failOnce(1290)],
])('answers 503 and retires the pool when the server %s under a repository', async (_, fail) => {
  const setup = await start();
  const { database, signIn } = setup;
  const connectionIds = async () => {
    const reads = Array.from({ length: 10 }, () => database.query('SELECT CONNECTION_ID() id'));
    return (await Promise.all(reads)).map(([row]: any) => row.id);
  };
  const before = await connectionIds();
  const { epoch } = database.connections;
  await fail(setup);

  expect(await signIn()).toMatchObject({ status: 503, body: { code: 'database_unavailable' } });
  expect(database.connections.epoch).toBeGreaterThan(epoch);
  expect((await connectionIds()).filter((id) => before.includes(id))).toEqual([]);
  expect((await signIn()).status).toBeLessThan(300);
});

it("retries a repository's statement after a deadlock", async () => {
  const { system, database, failOnce } = await start();
  await failOnce(1213);
  const [{ id: keyId }] = await system.sql('SELECT id FROM api_keys');

  await database.dataSource.manager.insert('staff_sessions', {
    secretDigest: 'a',
    keyId,
    expiresAt: new Date(),
  });

  expect(await system.sql('SELECT n FROM tries')).toHaveLength(2);
});

it("runs a sign-in's whole transaction again after a deadlock", async () => {
  const { system, signIn, failOnce } = await start();
  await failOnce(1213);

  expect((await signIn()).status).toBeLessThan(300);
  expect(await system.sql('SELECT n FROM tries')).toHaveLength(2);
});

it('rolls a transaction back after a deadlock, and does not retry one statement of it', async () => {
  const { system, database, failOnce } = await start();
  await failOnce(1213);
  const [{ id: keyId }] = await system.sql('SELECT id FROM api_keys');

  const transaction = database.dataSource.transaction(async (manager) => {
    await manager.insert('jobs', { id: 'first', attempts: 0 });
    await manager.insert('staff_sessions', { secretDigest: 'a', keyId, expiresAt: new Date() });
  });

  await expect(transaction).rejects.toMatchObject({ errno: 1213 });
  expect(await system.sql("SELECT id FROM jobs WHERE id = 'first'")).toEqual([]);
});
