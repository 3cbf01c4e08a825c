import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ServerProgram } from './server-program.js';
import { spawnTied } from './tied-process.js';

const LOG_LINES_SHOWN = 12;
// The kernel still finishes the writes that a stopped process had begun.
const LAST_WRITES_MS = 100;

/** One run of the server program. */
export class ServerProcess {
  private readonly child: ChildProcess;
  private readonly exited: Promise<unknown>;

  constructor(
    program: ServerProgram,
    settings: string[],
    private readonly logFile: string,
    input = '',
  ) {
    // The server refuses to run as root unless it is told to.
    const user = process.getuid?.() === 0 ? ['--user=root'] : [];
    const command = [program.path, '--no-defaults', ...user, ...program.settings, ...settings];
    const log = openSync(logFile, 'w', 0o600);
    this.child = spawnTied(command, program.environment, ['pipe', log, log]);
    closeSync(log);
    // A server that exits before reading its input says why in its log.
    this.child.stdin?.on('error', () => {}).end(input);
    this.exited = once(this.child, 'exit');
  }

  get running(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  async succeeds(): Promise<boolean> {
    await this.exited;
    return this.child.exitCode === 0;
  }

  /** Holds the server still during `work`. Its connections stay open. */
  async frozenFor(work: () => Promise<void>): Promise<void> {
    this.child.kill('SIGSTOP');
    try {
      await sleep(LAST_WRITES_MS);
      await work();
    } finally {
      this.child.kill('SIGCONT');
    }
  }

  async end(signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    this.child.kill(signal);
    await this.exited;
  }

  async failure(summary: string): Promise<Error> {
    const lines = (await readFile(this.logFile, 'utf8')).trimEnd().split('\n');
    const ending = lines.slice(-LOG_LINES_SHOWN).join('\n');
    return new Error(`${summary}. The end of ${this.logFile}:\n${ending}`);
  }
}
