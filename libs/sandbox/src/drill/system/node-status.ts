import { type VariableRow, variablesOf } from '#db';
import type { ClusterNode } from '#sandbox/local-database';
import { Rows } from './rows.js';

export interface NodeStatus {
  isSynced: boolean;
  /** Those that clients made on this node, since it started. */
  commits: number;
  /** Its clients' transactions that lost to one on another node. */
  conflicts: number;
}

export function statusOf(node: ClusterNode): Promise<NodeStatus> {
  return Rows.using(node.url, readStatus);
}

export async function readStatus(connection: Rows): Promise<NodeStatus> {
  const rows = await connection.select<VariableRow>("SHOW GLOBAL STATUS LIKE 'wsrep_local%'");
  const status = variablesOf(rows);
  return {
    isSynced: status.wsrep_local_state_comment === 'Synced',
    commits: Number(status.wsrep_local_commits),
    conflicts: Number(status.wsrep_local_cert_failures) + Number(status.wsrep_local_bf_aborts),
  };
}
