import { Injectable } from '@nestjs/common';
import { SECOND_MS } from '#core';
import { type VariableRow, variablesOf } from '../connection/variables.js';
import { Database } from '../queries/database.js';

// Room for a failover, and too little for a person to restore a cluster or force a quorum.
const MARK_LASTS_MS = 30 * SECOND_MS;
const STATUS = `SHOW GLOBAL STATUS
  WHERE Variable_name IN ('Uptime', 'wsrep_cluster_state_uuid', 'wsrep_last_committed')`;
// Loading a dump makes every table anew.
const TABLES_AGE = `SELECT TIMESTAMPDIFF(SECOND, create_time, NOW()) seconds
  FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'deployment'`;

/** A point in a Galera cluster's history, as one node gave it. */
export interface ClusterMark {
  cluster: string;
  commits: number;
  uptimeSeconds: number;
  askedAtMs: number;
  epoch: number;
  doubts: number;
}

/** Tells a move between the nodes of a running Galera cluster, which loses no commit, from a restore. */
@Injectable()
export class ClusterHistory {
  private epochWithoutGalera: number | undefined;

  constructor(private readonly database: Database) {}

  /** Nothing if the database is not a Galera cluster. */
  async mark(): Promise<ClusterMark | undefined> {
    const { epoch, doubts } = this.database.connections;
    if (epoch === this.epochWithoutGalera) return undefined;
    const askedAtMs = performance.now();
    const status = variablesOf(await this.database.query<VariableRow>(STATUS));
    const cluster = status.wsrep_cluster_state_uuid;
    if (!cluster) {
      this.epochWithoutGalera = epoch;
      return undefined;
    }
    const [commits, uptimeSeconds] = [Number(status.wsrep_last_committed), Number(status.Uptime)];
    return { cluster, commits, uptimeSeconds, askedAtMs, epoch, doubts };
  }

  /** Whether the node that answers now has passed that mark, with no restart and no new tables since. */
  async continuesFrom(before: ClusterMark): Promise<boolean> {
    // First, because unlike SHOW it waits for the node to catch up.
    const [tables] = await this.database.query<{ seconds: number }>(TABLES_AGE);
    const now = await this.mark();
    const passedMs = performance.now() - before.askedAtMs;
    if (!tables || !now || passedMs > MARK_LASTS_MS) return false;
    // Less one, because the server counts whole seconds.
    const unchangedMs = (Math.min(tables.seconds, now.uptimeSeconds) - 1) * SECOND_MS;
    return (
      now.cluster === before.cluster &&
      now.commits >= before.commits &&
      now.doubts === before.doubts &&
      unchangedMs > passedMs
    );
  }
}
