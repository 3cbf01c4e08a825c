import type { HostState } from './host-probe.js';

// One missed answer may be a busy moment, in the server or in this process.
const ROUNDS_TO_LEAVE = 2;
// A node that keeps dropping out must not draw the writes back each time.
const ROUNDS_TO_RETURN = 10;

interface History {
  fitRounds: number;
  unfitRounds: number;
  /** Seen read-only since it was last the writer. */
  wasStandby: boolean;
}

/** Which host takes the writes, decided from rounds of all the hosts' states. Hosts are by index. */
export class WriterChoice {
  private histories: History[] = [];
  private cluster: string | undefined;
  writer: number | undefined;

  observe(states: HostState[]): void {
    this.histories = states.map((state, host) => withRound(this.histories[host], state));
    const next = this.writer === undefined ? firstWriter(states) : this.next(this.writer, states);
    if (next === undefined) return;
    this.writer = next;
    if (states[next]?.problem) return;
    // A node that is restarted without Galera must not make its cluster forgotten.
    this.cluster = states[next]?.cluster ?? this.cluster;
    Object.assign(this.histories[next] as History, { wasStandby: false });
  }

  /** With no other to go to it stays: a host that is read-only or cut off refuses writes by itself. */
  private next(writer: number, states: HostState[]): number {
    const { cluster, histories } = this;
    const hasLeftCluster = !states[writer]?.problem && states[writer]?.cluster !== cluster;
    const isLost = hasLeftCluster || (histories[writer]?.unfitRounds ?? 0) >= ROUNDS_TO_LEAVE;
    const found = histories.findIndex(({ fitRounds, wasStandby }, host) => {
      if (fitRounds === 0 || states[host]?.cluster !== cluster) return false;
      // An old primary that comes back writable lacks what was written since. A promoted standby does not.
      if (cluster === undefined) return isLost && wasStandby;
      // Returning to the first node brings all replicas back to one writer.
      return isLost || (host < writer && fitRounds >= ROUNDS_TO_RETURN);
    });
    return found < 0 ? writer : found;
  }
}

/** None if two hosts take writes that the other would not see. */
function firstWriter(states: HostState[]): number | undefined {
  const [first, ...others] = states.filter(({ problem }) => !problem);
  const isOneDatabase = others.every(({ cluster }) => cluster && cluster === first?.cluster);
  return first && isOneDatabase ? states.indexOf(first) : undefined;
}

function withRound(history: History | undefined, { problem, isReadOnly }: HostState): History {
  const { fitRounds = 0, unfitRounds = 0, wasStandby = false } = history ?? {};
  return {
    fitRounds: problem ? 0 : fitRounds + 1,
    unfitRounds: problem ? unfitRounds + 1 : 0,
    wasStandby: wasStandby || isReadOnly === true,
  };
}
