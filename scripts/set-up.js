// Installs the dependencies and builds, each only when out of date. It runs before anything is
// installed, so it imports nothing but Node's own modules.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';

const BUILD_INPUTS = [
  'apps',
  'libs',
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  'nest-cli.json',
  '.swcrc',
];
const BUILD_STAMP = 'dist/.inputs';
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

export async function setUp() {
  if (!dependenciesAreInstalled()) {
    // Scripts stay off because our own `prepare` would build, and no dependency needs one.
    const flags = ['--include=dev', '--ignore-scripts', '--dry-run=false'];
    await npm('Installing dependencies', ['ci', ...flags, '--no-audit', '--no-fund']);
  }
  const inputs = fingerprint(BUILD_INPUTS);
  if (fs.existsSync(BUILD_STAMP) && fs.readFileSync(BUILD_STAMP, 'utf8') === inputs) return;
  fs.rmSync('dist', { recursive: true, force: true });
  await npm('Building', ['run', 'build']);
  fs.writeFileSync(BUILD_STAMP, inputs);
}

export function dependenciesAreInstalled() {
  // npm writes this record of the tree last, so an interrupted install has none.
  const record = 'node_modules/.package-lock.json';
  if (!fs.existsSync(record)) return false;
  // A linked folder belongs to another checkout, and `npm ci` would empty it.
  if (fs.lstatSync('node_modules').isSymbolicLink()) return true;
  const installed = packagesOf(record);
  return Object.entries(packagesOf('package-lock.json')).every(
    ([path, { version, optional }]) =>
      path === '' || (path in installed ? installed[path].version === version : optional),
  );
}

function packagesOf(lockFile) {
  return JSON.parse(fs.readFileSync(lockFile, 'utf8')).packages;
}

function fingerprint(paths) {
  const hash = createHash('sha256');
  const add = (path) => {
    const stats = fs.statSync(path);
    if (!stats.isDirectory()) return hash.update(`${path} ${stats.size} ${stats.mtimeMs}\n`);
    const names = fs.readdirSync(path).filter((name) => name !== 'node_modules');
    return names.sort().forEach((name) => add(join(path, name)));
  };
  paths.forEach(add);
  return hash.digest('hex');
}

/** Shows npm's output only if it fails, and ends this process if it fails or is interrupted. */
async function npm(title, words) {
  console.error(`${title}...`);
  // In a process group of its own, so that one signal reaches all that it starts.
  const child = spawn('npm', words, { detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = [];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => output.push(data));
  const interrupt = (signal) => {
    process.kill(-child.pid, 'SIGKILL');
    process.exit(128 + constants.signals[signal]);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  const [exitCode] = await once(child, 'close');
  for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  if (exitCode === 0) return;
  console.error(`${Buffer.concat(output)}\n${title} failed: npm ${words.join(' ')}`);
  process.exit(1);
}
