import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OnApplicationShutdown } from '@nestjs/common';
import { addressOf, type DatabaseHost, type DatabaseSettings, type Log } from '#core';
import { HostProbe, type HostState, withEvictions } from './host-probe.js';
import { securityOptions, socketTo } from './transport.js';
import { WriterChoice } from './writer-choice.js';

const ROUND_EVERY_MS = 500;
const ROUNDS_AT_START = 4;

/** The host of DATABASE_URL that gets this process's statements. A lone host is never probed. */
export class Writer implements OnApplicationShutdown {
  private readonly probes: HostProbe[];
  private readonly choice = new WriterChoice();
  private readonly sockets = new Map<Socket, DatabaseHost>();
  private states: HostState[] = [];
  private isStopped = false;

  private constructor(
    private readonly settings: DatabaseSettings,
    private readonly log: Log,
  ) {
    const { hosts } = settings;
    const probed = hosts.length > 1 ? hosts : [];
    this.probes = probed.map(
      (host) => new HostProbe(host, hosts.length, securityOptions(settings)),
    );
  }

  static async find(settings: DatabaseSettings, log: Log): Promise<Writer> {
    const writer = new Writer(settings, log);
    if (writer.probes.length > 0) await writer.chooseFirst();
    return writer;
  }

  get host(): DatabaseHost {
    return this.settings.hosts[this.choice.writer ?? 0] as DatabaseHost;
  }

  openSocket(): Socket {
    const socket = socketTo(this.host, this.settings.socket);
    this.sockets.set(socket, this.host);
    return socket.once('close', () => this.sockets.delete(socket));
  }

  /** Follows the writer from now on. `onMove` must keep the pool from using its connections again. */
  watch(onMove: () => void): void {
    if (this.probes.length > 0) void this.follow(onMove);
  }

  onApplicationShutdown(): void {
    this.isStopped = true;
    for (const probe of this.probes) probe.close('stopping');
  }

  private async chooseFirst(): Promise<void> {
    for (let round = 1; round <= ROUNDS_AT_START; round++) {
      this.states = await this.askAll();
      this.choice.observe(this.states);
      if (this.choice.writer !== undefined) return;
      await sleep(ROUND_EVERY_MS);
    }
    this.onApplicationShutdown();
    const hosts = this.probes.map(
      ({ host }, index) => `\n  ${addressOf(host)}: ${this.states[index]?.problem ?? 'writable'}`,
    );
    throw new Error(
      `DATABASE_URL needs one writable server, or synced nodes of one Galera cluster:${hosts.join('')}`,
    );
  }

  private async follow(onMove: () => void): Promise<void> {
    for (;;) {
      await sleep(ROUND_EVERY_MS, undefined, { ref: false });
      const states = this.isStopped ? [] : await this.askAll();
      if (this.isStopped) return;
      const before = this.host;
      this.logChanges(states);
      this.states = states;
      this.choice.observe(states);
      if (this.host !== before) {
        this.log.warn(
          { from: addressOf(before), to: addressOf(this.host) },
          'database writer moved',
        );
        onMove();
      }
      this.cutSocketsToLostHosts();
    }
  }

  private async askAll(): Promise<HostState[]> {
    return withEvictions(await Promise.all(this.probes.map((probe) => probe.ask())));
  }

  /** Statements that wait for a frozen host then fail at once, and commits go again to the writer. */
  private cutSocketsToLostHosts(): void {
    for (const [socket, host] of this.sockets) {
      const problem = this.states[this.settings.hosts.indexOf(host)]?.problem;
      if (problem && host !== this.host) socket.destroy(new Error(problem));
    }
  }

  private logChanges(states: HostState[]): void {
    for (const [index, { host }] of this.probes.entries()) {
      const problem = states[index]?.problem;
      if (!problem === !this.states[index]?.problem) continue;
      if (problem) this.log.warn({ host: addressOf(host), problem }, 'database host is unfit');
      else this.log.info({ host: addressOf(host) }, 'database host is fit');
    }
  }
}
