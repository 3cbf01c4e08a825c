import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { startLocalDatabase, type LocalDatabaseOptions } from '#sandbox/local-database';
import { queryOnce } from '../support/database.js';

describe('the local database', () => {
  let root: string;
  let dataDir: string;

  async function start(options: Partial<LocalDatabaseOptions> = {}) {
    const database = await startLocalDatabase({ dataDir, ...options });
    onTestFinished(() => database.stop());
    return database;
  }

  beforeAll(async () => {
    root = await mkdtemp(join(tmpdir(), 'payonce-local-'));
    dataDir = join(root, "it's a long, spaced path ".repeat(6).trim());
    // What a first start leaves behind when it is interrupted.
    for (const draft of ['mariadb.draft', 'mysql.draft']) {
      await mkdir(join(dataDir, draft), { recursive: true });
      await writeFile(join(dataDir, draft, 'ibdata1'), 'cut short');
    }
    await writeFile(join(dataDir, 'password'), '');
  });
  afterAll(() => rm(root, { recursive: true, force: true }));

  it('is private to its owner, and keeps a commit through a crash and a stop', async () => {
    const database = await start({ serverArguments: ['--max-connections=77'] });
    const { url } = database;
    expect(await queryOnce(url, 'SELECT @@bind_address host, @@max_connections most')).toEqual([
      { host: '127.0.0.1', most: 77 },
    ]);
    await expect(queryOnce(url.replace(/:\w+@/, '@'), 'SELECT 1')).rejects.toThrow('Access denied');
    await expect(start()).rejects.toThrow(`Another payonce is using the database in`);

    await queryOnce(url, 'CREATE TABLE kept (id INT PRIMARY KEY)');
    await queryOnce(url, 'INSERT INTO kept VALUES (7)');
    await database.kill();
    await expect(queryOnce(url, 'SELECT 1')).rejects.toThrow('ECONNREFUSED');
    await database.restart();
    expect(await queryOnce(url, 'SELECT id FROM kept')).toEqual([{ id: 7 }]);

    await database.stop();
    expect(await queryOnce((await start()).url, 'SELECT id FROM kept')).toEqual([{ id: 7 }]);
  });

  it('dies with a parent that is killed, and frees the folder', async () => {
    const script = `
      import { startLocalDatabase } from '#sandbox/local-database';
      console.log((await startLocalDatabase({ dataDir: process.argv[1] })).url);`;
    const parent = spawn(process.execPath, ['--input-type=module', '-e', script, dataDir]);
    const url = String((await once(parent.stdout, 'data'))[0]).trim();
    parent.kill('SIGKILL');

    const refusal = () => queryOnce(url, 'SELECT 1').catch((error) => error.code);
    await expect.poll(refusal, { timeout: 10_000 }).toBe('ECONNREFUSED');
    expect((await start({ port: Number(new URL(url).port) })).url).toBe(url);
  });

  it("quotes the server's log when it cannot start", async () => {
    await expect(start({ serverArguments: ['--no-such-option=1'] })).rejects.toThrow(
      /did not start[^]*no-such-option/,
    );
  });
});
