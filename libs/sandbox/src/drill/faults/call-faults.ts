import type { Fault, FaultKind, FaultSpec } from '#sandbox/simulator';
import type { Dice } from '../dice.js';
import { WAITS_MS } from '../system/drill-system.js';
import type { Tally } from '../tally.js';

/** A request delayed this long arrives after its payment should have been closed. */
export const LONGEST_DELAY_MS = WAITS_MS.chargeWindow + WAITS_MS.call + 500;
const PAST_DEADLINE_MS = WAITS_MS.call + 500;

/** The simulator refuses the name of a call that it does not have. */
interface FaultControls {
  add(spec: FaultSpec): Fault;
  clear(which?: { id: string }): void;
}

/** The calls that change something at a provider, apart from `refund`. */
export interface Writes {
  payment: string[];
  /** These calls are few, so each is struck more often. */
  rare: string[];
}

// A 500 on a refund is planted by its order instead: the audit must know which refunds met one.
function steadyFaults(writes: Writes): (FaultSpec & { probability: number })[] {
  const [call, rare] = [writes.payment, { call: writes.rare, probability: 0.04 }];
  return [
    { kind: 'drop_request', probability: 0.01 },
    { kind: 'drop_reply', probability: 0.015 },
    { kind: 'lock_timeout', probability: 0.005 },
    { kind: 'proxy_502', probability: 0.003 },
    { kind: 'proxy_503_after_work', probability: 0.003 },
    { kind: 'delay_request', probability: 0.02, delayMs: 200 },
    { kind: 'delay_request', probability: 0.005, delayMs: PAST_DEADLINE_MS },
    {
      kind: 'delay_running',
      probability: 0.005,
      delayMs: PAST_DEADLINE_MS,
      call: [...call, 'refund'],
    },
    { kind: 'delay_reply', probability: 0.02, delayMs: 200 },
    { kind: 'delay_reply', probability: 0.005, delayMs: PAST_DEADLINE_MS },
    { kind: 'error_before_work', probability: 0.005, call },
    { kind: 'error_after_work', probability: 0.005, call },
    { kind: 'error_then_work', probability: 0.005, delayMs: 1_000, call },
    { ...rare, kind: 'drop_reply' },
    { ...rare, kind: 'delay_request', delayMs: PAST_DEADLINE_MS },
    { ...rare, kind: 'error_before_work' },
    { ...rare, kind: 'error_after_work' },
    { ...rare, kind: 'error_then_work', delayMs: 1_000 },
  ];
}

/** What goes wrong between the service and a provider. */
export class CallFaults {
  private readonly faults: Fault[] = [];

  constructor(
    private readonly provider: string,
    private readonly controls: FaultControls,
    private readonly writes: Writes,
  ) {}

  start(dice: Dice): void {
    for (const { probability, ...spec } of steadyFaults(this.writes)) {
      // Once for certain, however short the run, and then by chance.
      this.add({ ...spec, skip: dice.between(0, 40) });
      this.add({ ...spec, probability, seed: dice.seed() });
    }
  }

  /** No fault strikes by chance until `work` has ended. */
  async pauseDuring(work: () => Promise<unknown>, dice: Dice): Promise<void> {
    for (const { id, probability } of this.faults) if (probability) this.controls.clear({ id });
    await work();
    for (const spec of steadyFaults(this.writes)) this.add({ ...spec, seed: dice.seed() });
  }

  add(spec: FaultSpec): Fault {
    const fault = this.controls.add(spec);
    this.faults.push(fault);
    return fault;
  }

  /** The payments with a refund that was answered by a 500. */
  refundErrors(): string[] {
    const isStoredError = (kind: FaultKind): boolean => kind.startsWith('error_');
    return this.faults
      .filter(({ call, kind, hits }) => call === 'refund' && isStoredError(kind) && hits > 0)
      .flatMap(({ objectId }) => objectId ?? []);
  }

  /** Ends the faults, and counts the calls that they struck. */
  heal(tally: Tally): void {
    this.controls.clear();
    for (const { kind, hits } of this.faults) tally.add(`${this.provider}_${kind}`, hits);
  }
}
