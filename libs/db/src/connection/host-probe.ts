import type { Socket } from 'node:net';
import { type Connection, type ConnectionOptions, createConnection } from 'mysql2/promise';
import { type DatabaseHost, messageOf } from '#core';
import { socketTo, withTlsAdvice } from './transport.js';
import { type VariableRow, type Variables, variablesOf } from './variables.js';

const TIMEOUT_MS = 1_500;
// SHOW, because a Galera node that is cut off answers nothing else.
const STATE = `SHOW GLOBAL VARIABLES WHERE Variable_name IN ('read_only', 'wsrep_on');
  SHOW GLOBAL STATUS WHERE Variable_name IN ('wsrep_ready', 'wsrep_cluster_status',
    'wsrep_cluster_size', 'wsrep_cluster_state_uuid', 'wsrep_cluster_conf_id',
    'wsrep_local_state_comment')`;

export interface HostState {
  /** Why it must not be chosen as the writer, if it must not. */
  problem?: string;
  isReadOnly?: boolean;
  /** The id of its Galera cluster. */
  cluster?: string;
  /** How many changes of that cluster's members it knows of. Only if it is fit. */
  changes?: number;
}

/** Asks one host for its state, over a connection of its own. */
export class HostProbe {
  private socket: Socket | undefined;
  private connection: Connection | undefined;

  constructor(
    readonly host: DatabaseHost,
    private readonly hostCount: number,
    private readonly security: ConnectionOptions,
  ) {}

  async ask(): Promise<HostState> {
    const timer = setTimeout(() => this.close('no answer in time'), TIMEOUT_MS);
    try {
      this.connection ??= await this.connect();
      const [results] = await this.connection.query(STATE);
      return stateOf(variablesOf((results as VariableRow[][]).flat()), this.hostCount);
    } catch (error) {
      this.close('it failed');
      // The error has no message when a name has several addresses and all refuse.
      return { problem: messageOf(withTlsAdvice(error)) || 'unreachable' };
    } finally {
      clearTimeout(timer);
    }
  }

  close(reason: string): void {
    this.socket?.destroy(new Error(reason));
    this.connection = undefined;
  }

  private async connect(): Promise<Connection> {
    const { url: uri, host } = this.host;
    const stream = (this.socket = socketTo(this.host).unref());
    const options = { ...this.security, uri, host, stream, multipleStatements: true };
    // The next question reports a connection that is lost while idle.
    return (await createConnection(options)).on('error', () => undefined);
  }
}

export function stateOf(variables: Variables, hostCount: number): HostState {
  const isReadOnly = variables.read_only !== 'OFF';
  const problem = isReadOnly ? 'read-only' : undefined;
  if (variables.wsrep_on !== 'ON') return { isReadOnly, problem };
  const cluster = variables.wsrep_cluster_state_uuid;
  const inCluster = problem ?? clusterProblem(variables, hostCount);
  if (inCluster) return { isReadOnly, cluster, problem: inCluster };
  return { isReadOnly, cluster, changes: Number(variables.wsrep_cluster_conf_id) };
}

/** A node that was evicted while frozen calls itself synced for some seconds after it wakes. */
export function withEvictions(states: HostState[]): HostState[] {
  return states.map((state) => {
    const { cluster, changes = Infinity } = state;
    const isOutdated = states.some(
      (other) => other.cluster === cluster && (other.changes ?? 0) > changes,
    );
    return isOutdated ? { ...state, problem: 'evicted' } : state;
  });
}

function clusterProblem(variables: Variables, hostCount: number): string | undefined {
  const { wsrep_cluster_size: size, wsrep_local_state_comment: state } = variables;
  if (variables.wsrep_cluster_status !== 'Primary') return 'cut off from its cluster';
  if (variables.wsrep_ready !== 'ON' || state !== 'Synced') return `not synced (${state})`;
  // A node that is bootstrapped by mistake calls itself primary too, but only one group has a majority.
  if (2 * Number(size) <= hostCount) return `in a group of ${size}, of ${hostCount} hosts`;
  return undefined;
}
