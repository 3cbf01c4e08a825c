import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startDevSystem } from '../../apps/server/src/dev/dev-system.js';
import { createTestDatabase } from '../support/database.js';

test("payonce dev's keys cannot be committed to the user's repository by accident", async () => {
  const repository = mkdtempSync(join(tmpdir(), 'payonce-user-'));
  onTestFinished(() => rmSync(repository, { recursive: true }));
  const database = await createTestDatabase();
  onTestFinished(() => database.drop());
  const git = (...words: string[]) =>
    execFileSync('git', words, { cwd: repository, stdio: 'pipe' });
  git('init');

  const dataDir = join(repository, '.payonce');
  await (await startDevSystem(dataDir, { DATABASE_URL: database.url, PORT: '0' })).stop();

  expect(readdirSync(dataDir)).toContain('demo-keys.json');
  expect(String(git('status', '--porcelain'))).toBe('');
});
