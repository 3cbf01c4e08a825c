import { setTimeout as sleep } from 'node:timers/promises';
import { KeyedMutex, SECOND_MS } from '#core';
import type { ClusterNode } from '#sandbox/local-database';
import type { ClusterFacts, Failover } from '../audit/facts.js';
import { checksumsAt } from '../audit/gather.js';
import type { Dice } from '../dice.js';
import { STALL_MS } from '../settling.js';
import type { BalancedCluster } from '../system/drill-database.js';
import type { DrillSystem } from '../system/drill-system.js';
import { type NodeStatus, statusOf } from '../system/node-status.js';
import { sum } from '../tally.js';
import type { Traffic } from '../traffic/traffic.js';
import { timeToResume } from './resumption.js';

export const NODE_DISASTERS = [
  'writer_killed',
  'writer_wiped',
  'writer_frozen',
  'writer_evicted',
  'several_writers',
] as const;

export type NodeDisaster = (typeof NODE_DISASTERS)[number];

/** Strikes at the worst moment for some order. */
type Timing = (crash: () => Promise<unknown>) => Promise<void>;

// Galera evicts a node after 5 s of silence.
const FREEZE_MS = [2 * SECOND_MS, 4 * SECOND_MS] as const;
// Around the 5 s after which replicas return to an earlier node, so that some losses come before that.
const CALM_MS = [2 * SECOND_MS, 10 * SECOND_MS] as const;
const SEVERAL_WRITERS = { lastsMs: [4 * SECOND_MS, 8 * SECOND_MS], leastCommits: 10 } as const;
const POLL_MS = 500;

/** Takes the cluster's writer away, and brings it back. One at a time, so that a majority is always left. */
export class NodeLosses {
  private readonly failovers: Failover[] = [];
  private conflicts = 0;
  private readonly mutex = new KeyedMutex();

  constructor(
    private readonly database: BalancedCluster,
    private readonly system: DrillSystem,
    private readonly traffic: Traffic,
    private readonly signal: AbortSignal,
  ) {}

  strike(disaster: NodeDisaster, dice: Dice, timing: Timing): Promise<void> {
    return this.mutex.run('nodes', async () => {
      await this.pause(dice.between(...CALM_MS));
      await this.database.cluster.synced();
      if (disaster === 'several_writers') await this.spread(dice);
      else await this.lose(disaster, dice, timing);
      await this.database.cluster.synced();
    });
  }

  /** For a provider's outage. A failover is timed by whole payments, so the outage would count as part of it. */
  betweenFailovers(outage: () => Promise<void>): Promise<void> {
    return this.mutex.run('failover', outage);
  }

  /** For the end, when nothing writes any more. */
  async facts(): Promise<Omit<ClusterFacts, 'feeds'>> {
    const { cluster } = this.database;
    await cluster.synced();
    const checksums = await Promise.all(cluster.nodes.map(({ url }) => checksumsAt(url)));
    return { failovers: this.failovers, conflicts: this.conflicts, checksums };
  }

  /** Except after a short freeze, the node stays away until payments have resumed without it. */
  private async lose(fault: Failover['fault'], dice: Dice, timing: Timing): Promise<void> {
    const writer = await this.mutex.run('failover', async () => {
      const busiest = await this.busiestNode();
      await timing(() => this.system.inTurn(() => this.failOver(fault, busiest, dice)));
      return busiest;
    });
    if (isFreeze(fault)) writer.thaw();
    else await writer.restart({ isWiped: fault === 'writer_wiped' });
  }

  private async failOver(fault: Failover['fault'], writer: ClusterNode, dice: Dice): Promise<void> {
    const { system, traffic, signal } = this;
    if (isFreeze(fault)) writer.freeze();
    else await writer.kill();
    const [resumedAfterMs] = await Promise.all([
      timeToResume(system.replicas, traffic, dice.fork(), signal),
      fault === 'writer_frozen' && this.pause(dice.between(...FREEZE_MS)).then(() => writer.thaw()),
    ]);
    this.failovers.push({ fault, node: writer.name, resumedAfterMs });
  }

  /** Lasts until two nodes have each taken commits, so that the fault has really occurred. */
  private spread(dice: Dice): Promise<void> {
    const { lastsMs, leastCommits } = SEVERAL_WRITERS;
    return this.database.balancer.spreadFor(async () => {
      const since = await this.countFromNow();
      const giveUpAtMs = Date.now() + STALL_MS;
      await this.pause(dice.between(...lastsMs));
      while ((await since('commits')).filter((count) => count >= leastCommits).length < 2) {
        if (Date.now() > giveUpAtMs) throw new Error('The cluster never had two writers');
        await this.pause(POLL_MS);
      }
      this.conflicts += sum(await since('conflicts'));
    });
  }

  private async busiestNode(): Promise<ClusterNode> {
    const since = await this.countFromNow();
    await this.pause(POLL_MS);
    const commits = await since('commits');
    const { nodes } = this.database.cluster;
    return nodes[commits.indexOf(Math.max(...commits))] ?? nodes[0];
  }

  /** Gives a function that says how far each node's counter has risen. */
  private async countFromNow(): Promise<(counter: 'commits' | 'conflicts') => Promise<number[]>> {
    const read = (): Promise<NodeStatus[]> =>
      Promise.all(this.database.cluster.nodes.map(statusOf));
    const before = await read();
    return async (counter) =>
      (await read()).map((now, index) => now[counter] - (before[index]?.[counter] ?? 0));
  }

  private pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.signal });
  }
}

function isFreeze(fault: Failover['fault']): boolean {
  return fault === 'writer_frozen' || fault === 'writer_evicted';
}
