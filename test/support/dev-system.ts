import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type DevSystem, startDevSystem } from '../../apps/server/src/dev/dev-system.js';
import { createTestDatabase } from './database.js';
import type { Env } from './processes.js';

/** A database and a folder on which `payonce dev` can be started in this process, and again. */
export async function createDevHome(env: Env = {}) {
  const database = await createTestDatabase();
  const folder = mkdtempSync(join(tmpdir(), 'payonce-dev-'));
  let running: DevSystem | undefined;
  return {
    databaseUrl: database.url,
    folder,
    start: async () =>
      (running = await startDevSystem(folder, { DATABASE_URL: database.url, PORT: '0', ...env })),
    async remove() {
      await running?.stop();
      await database.drop();
      rmSync(folder, { recursive: true });
    },
  };
}
