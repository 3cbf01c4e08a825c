import { setTimeout as sleep } from 'node:timers/promises';
import { PROVIDER_IDS, type ProviderId, untilDeadline } from '#core';
import type { Dice } from '../dice.js';
import type { SimulatedProvider } from '../providers/simulated-provider.js';
import { type DrillSystem, WAITS_MS } from '../system/drill-system.js';
import type { Replica } from '../system/replica.js';
import { sum, type Tally } from '../tally.js';
import { switchAcrossCrash } from '../traffic/switch.scenarios.js';
import type { Traffic } from '../traffic/traffic.js';
import { NODE_DISASTERS, type NodeDisaster, NodeLosses } from './node-losses.js';
import type { Restores } from './restores.js';

const ORDERS_PER_ROUND = 2_000;
// Payments rightly stop after each restore, so more would fill a long run with waiting.
const MAX_RESTORES = 20;
const OUTAGES = [
  'throttled',
  'limited',
  'unreachable',
  'forgot_keys',
  'forgot_keys',
  'forgot_keys',
] as const;

type Outage = (typeof OUTAGES)[number];
type DatabaseDisaster = 'database_killed' | 'database_restored' | NodeDisaster;
type Disaster =
  | DatabaseDisaster
  | ('replica_killed' | 'replica_paused')
  | ('paypal_token_revoked' | `${ProviderId}_${Outage}`);

const ROUND: Disaster[] = [
  'replica_killed',
  'replica_paused',
  'paypal_token_revoked',
  ...PROVIDER_IDS.flatMap((id) => OUTAGES.map((outage) => `${id}_${outage}` as const)),
];

// Longer than a lease and than the charge window, so the replica wakes to find its work taken over.
const PAUSE_MS = [WAITS_MS.chargeWindow + 2_000, WAITS_MS.chargeWindow + 4_000] as const;
// How long a crash waits for its order.
const READY_WITHIN_MS = 2_000;
const LIMIT = { perSecond: [25, 100], lastsMs: [3_000, 6_000] } as const;

export interface DisasterParts {
  system: DrillSystem;
  providers: Record<ProviderId, SimulatedProvider>;
  traffic: Traffic;
  database: Restores | NodeLosses;
  faults: Tally;
  signal: AbortSignal;
  onError: (error: unknown) => void;
}

/** The faults that hit everyone at once. They follow the count of orders, not the clock. */
export class Disasters {
  private readonly schedule = new Map<number, [Disaster, Dice]>();
  private readonly underWay = new Map<Disaster, Promise<void>>();

  constructor(
    private readonly parts: DisasterParts,
    dice: Dice,
    orders: number,
  ) {
    const rounds = Math.ceil(orders / ORDERS_PER_ROUND);
    const roundsPerRestore = Math.ceil(rounds / MAX_RESTORES);
    const plan = Array.from({ length: rounds }, (_, index): Disaster[] => {
      if (parts.database instanceof NodeLosses) return dice.shuffled([...ROUND, ...NODE_DISASTERS]);
      const round = dice.shuffled<Disaster>([...ROUND, 'database_killed']);
      if (index % roundsPerRestore > 0) return round;
      // Away from the round's ends, so that one recovery is over before the next copy is taken.
      return round.toSpliced(dice.between(4, 11), 0, 'database_restored');
    }).flat();
    // The first orders go undisturbed, so that there is work in flight to disturb.
    const spacing = orders / (plan.length + 5);
    plan.forEach((disaster, at) => {
      this.schedule.set(Math.floor((at + 5) * spacing), [disaster, dice.fork()]);
    });
  }

  /** Starts the disaster that is due at this order, unless the last of its kind is not over. */
  beforeOrder(index: number): void {
    const [disaster, dice] = this.schedule.get(index) ?? [];
    if (!disaster || !dice || this.underWay.has(disaster)) return;
    this.parts.faults.add(disaster);
    const over = this.strike(disaster, dice)
      .catch(this.parts.onError)
      .finally(() => this.underWay.delete(disaster));
    this.underWay.set(disaster, over);
  }

  /** They take turns, so in a short run they outlast the orders. */
  get hasNodesToLose(): boolean {
    return NODE_DISASTERS.some((disaster) => this.underWay.has(disaster));
  }

  async over(): Promise<void> {
    await Promise.all(this.underWay.values());
  }

  private async strike(disaster: Disaster, dice: Dice): Promise<void> {
    const { system, database, providers, signal } = this.parts;
    const timing = (crash: () => Promise<unknown>): Promise<void> =>
      this.duringSwitch(dice, undefined, crash);
    if (database instanceof NodeLosses) {
      const loss = NODE_DISASTERS.find((one) => one === disaster);
      // After a failover every order waits for one stamp at PayPal, so no new try gets round a fault there.
      const timingWithoutPayPalFaults = (crash: () => Promise<unknown>): Promise<void> =>
        timing(() => providers.paypal.faults.pauseDuring(crash, dice.fork()));
      if (loss) return database.strike(loss, dice, timingWithoutPayPalFaults);
    } else if (disaster === 'database_killed') return timing(() => database.crash());
    else if (disaster === 'database_restored') return database.strike(dice);

    switch (disaster) {
      case 'replica_killed': {
        const replica = this.healthyReplica(dice);
        return this.duringSwitch(dice, replica.url, async () => {
          await replica.kill();
          await system.inTurn(() => replica.start());
        });
      }
      case 'replica_paused': {
        const replica = this.healthyReplica(dice);
        replica.pause();
        await sleep(dice.between(...PAUSE_MS), undefined, { signal });
        return replica.resume();
      }
      case 'paypal_token_revoked':
        return system.paypal.tokens.revoke();
      default: {
        const [id, outage] = disaster.split(/_(.*)/) as [ProviderId, Outage];
        const strike = (): Promise<void> => this.strikeProvider(providers[id], outage, dice);
        return database instanceof NodeLosses && outage !== 'forgot_keys'
          ? database.betweenFailovers(strike)
          : strike();
      }
    }
  }

  /** Crashes while a shopper, whose requests go to `origin`, switches providers. */
  private async duringSwitch(
    dice: Dice,
    origin: string | undefined,
    crash: () => Promise<unknown>,
  ): Promise<void> {
    let ready = (): void => undefined;
    const isReady = new Promise<void>((resolve) => (ready = resolve));
    const over = untilDeadline(isReady, Date.now() + READY_WITHIN_MS).then(crash);
    const switched = this.parts.traffic.playBeside('switch_across_crash', dice.fork(), (order) => {
      order.origin = origin;
      return switchAcrossCrash(order, { ready, over });
    });
    await Promise.all([over, switched]);
  }

  private async strikeProvider(
    provider: SimulatedProvider,
    outage: Outage,
    dice: Dice,
  ): Promise<void> {
    const { faults } = provider;
    switch (outage) {
      case 'limited':
        return this.limit(provider, dice);
      case 'throttled':
        return void faults.add({ kind: 'rate_limit', count: dice.between(20, 60) });
      case 'unreachable':
        return void faults.add({ kind: 'drop_request', durationMs: dice.between(500, 1500) });
      case 'forgot_keys':
        return provider.forgetKeys();
    }
  }

  private async limit({ id, simulator: { limits } }: SimulatedProvider, dice: Dice): Promise<void> {
    const { faults, signal } = this.parts;
    const window = dice.pick(['bucket', 'fixed'] as const);
    limits.set({ perSecond: dice.between(...LIMIT.perSecond), window });
    await sleep(dice.between(...LIMIT.lastsMs), undefined, { signal });
    faults.add(`${id}_over_limit`, sum(Object.values(limits.usage().refused).map(Number)));
    limits.set({});
  }

  private healthyReplica(dice: Dice): Replica {
    return dice.pick(this.parts.system.replicas.filter(({ isServing }) => isServing));
  }
}
