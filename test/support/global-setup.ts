import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startLocalDatabase } from '#sandbox/local-database';

/** Test workers, and the processes that they start, inherit the environment as this leaves it. */
export default async function setUp() {
  for (const name of Object.keys(process.env)) {
    if (/^(DATABASE|NOTIFY|STRIPE)_/.test(name)) delete process.env[name];
  }
  process.env.NODE_ENV = 'test';
  if (process.env.TEST_DATABASE_URL) return undefined;

  const dataDir = mkdtempSync(join(tmpdir(), 'payonce-test-'));
  // On exit rather than in the teardown, which an interrupted run skips.
  process.once('exit', () => rmSync(dataDir, { recursive: true, force: true, maxRetries: 3 }));
  // Most tests migrate a database of their own, which takes twice as long with a file for each table.
  const serverArguments = ['--innodb-file-per-table=0'];
  const database = await startLocalDatabase({ dataDir, serverArguments });
  process.env.TEST_DATABASE_URL = database.url;
  return () => database.kill();
}
