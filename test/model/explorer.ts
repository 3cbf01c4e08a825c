import { brokenPromise, isSettled } from './promises.js';
import * as model from './stripe.js';
import { Values } from './values.js';
import type { Call, Product, Reply, Request } from './world.js';

export interface Scenario extends model.Rules {
  /** Requests that have run to their end, with no fault, before the search begins. */
  given: Request[];
  /** Each may be accepted once, at any time. */
  requests: Request[];
  /** The clock moves through these, at any point. */
  hours: number[];
  faults: number;
  /** The most sends that a capture or a refund may count. */
  sends: number;
}

export interface Result {
  states: number;
  violation?: string;
  /** A shortest way to the violation, one step a line. */
  trace?: string;
}

interface Worker {
  run: object;
  /** Stripe's reply, not yet recorded. */
  reply?: Reply;
  /** Another has committed since this worker read its rows. */
  isStale: boolean;
}

interface State {
  rows: object | undefined;
  stripe: model.Stripe;
  workers: (Worker | undefined)[];
  accepted: Request[];
  hour: number;
  faultsLeft: number;
  previous?: State;
  label?: () => string;
}

// A test's time-out cannot stop a synchronous search.
const MOST_STATES = 4_000_000;
const UNSENT: Reply = { kind: 'unsent' };
// With faults ended, the reconciler gets this many runs, a day apart, of this many steps each.
const SETTLING = { runs: 6, steps: 12, hoursApart: 24 };

/** Visits every state of a scenario, breadth first, and stops at the first broken promise. */
export function explore(product: Product, scenario: Scenario): Result {
  return new Explorer(product, scenario).search();
}

class Explorer {
  private readonly values = new Values();
  private readonly product: Product;

  constructor(
    product: Product,
    private readonly scenario: Scenario,
  ) {
    const memoized = Object.entries(product).map(([name, pure]) => [
      name,
      this.values.memoize(pure),
    ]);
    this.product = Object.fromEntries(memoized);
  }

  search(): Result {
    // A state that was reached with more faults to spare can do all that this one can.
    const mostFaultsLeft = new Map<string, number>();
    for (let level = [this.start()]; level.length > 0;) {
      const nextLevel: State[] = [];
      for (const previous of level) {
        for (const state of this.successors(previous)) {
          const { rows, stripe, accepted, hour, faultsLeft } = state;
          if (rows && this.product.sends(rows) > this.scenario.sends) continue;
          const key = this.keyOf(state);
          if ((mostFaultsLeft.get(key) ?? -1) >= faultsLeft) continue;
          mostFaultsLeft.set(key, faultsLeft);
          if (mostFaultsLeft.size > MOST_STATES) {
            throw new Error(`Too many states. Does a counter grow for ever?\n${traceOf(state)}`);
          }
          const violation = rows && this.check(rows, stripe, accepted, hour);
          if (violation) return { states: mostFaultsLeft.size, violation, trace: traceOf(state) };
          nextLevel.push(state);
        }
      }
      level = nextLevel;
    }
    return { states: mostFaultsLeft.size };
  }

  private start(): State {
    let [rows, stripe] = [undefined as object | undefined, model.EMPTY];
    for (const request of this.scenario.given) {
      const claimed = this.product.claim(rows, request, 0)!;
      [rows, stripe] = this.runAlone(claimed.rows, stripe, claimed.run, 0);
    }
    const { given: accepted, faults: faultsLeft } = this.scenario;
    // Nothing uses the given requests' keys again.
    stripe = { ...stripe, keys: {} };
    return { rows, stripe, workers: [undefined, undefined], accepted, hour: 0, faultsLeft };
  }

  /** The workers are interchangeable, so their order is left out. */
  private keyOf({ rows, stripe, workers, accepted, hour }: State): string {
    const id = (value: unknown) => this.values.id(value);
    const memories = workers.map((it) => it && `${id(it.run)} ${id(it.reply)} ${+it.isStale}`);
    return [id(rows), id(stripe), id(accepted), hour, ...memories.sort()].join();
  }

  private successors(state: State): State[] {
    const found: State[] = [];
    const add: Add = (label, changes) =>
      void found.push({ ...state, ...changes, previous: state, label });
    const idle = state.workers.indexOf(undefined);
    if (idle >= 0) this.begin(state, idle, add);
    for (const [place, worker] of state.workers.entries()) {
      if (worker) this.step(state, place, worker, add);
    }
    if (!state.rows) return found;
    for (const [label, stripe] of this.happenings(state.stripe, state.hour)) {
      add(() => label, { stripe });
    }
    for (const hour of this.scenario.hours.filter((hour) => hour > state.hour)) {
      add(() => `it is hour ${hour}`, { hour, stripe: this.later(state.stripe, hour) });
    }
    return found;
  }

  /** An idle worker takes a request, or the operation that is due. Leases are not relied on. */
  private begin(state: State, place: number, add: Add) {
    const { rows, hour } = state;
    for (const request of this.scenario.requests) {
      if (state.accepted.some(({ name }) => name === request.name)) continue;
      const claimed =
        (rows || request.kind === 'payment') && this.product.claim(rows, request, hour);
      if (!claimed) continue;
      const accepted = this.withRequest(state.accepted, request);
      const changes = { ...this.committed(state, place, claimed), accepted };
      add(() => `${nameOf(place)} accepts "${request.name}"`, changes);
    }
    const run = rows && this.product.resume(rows);
    if (run) {
      add(() => `${nameOf(place)} takes up what is due`, this.committed(state, place, { run }));
    }
  }

  /** A worker makes its next call, or records its last. It can be paused between any two of these. */
  private step(state: State, place: number, worker: Worker, add: Add) {
    const { rows, stripe, workers, hour, faultsLeft } = state;
    const name = nameOf(place);
    const record = (what: string, run: object) => {
      const next = this.product.record(rows!, run, worker.reply, worker.isStale, hour);
      const result = () => (next.rows ? this.summary(next.rows) : 'nothing is committed');
      add(() => `${name} ${what}: ${result()}`, this.committed(state, place, next));
    };
    if (worker.reply) return record('records the reply', worker.run);
    const plan = this.product.plan(worker.run, hour);
    if (!plan) return add(() => `${name} stops`, { workers: workers.with(place, undefined) });
    const { run, step, call } = plan;
    if (!call) return record(`decides to ${step}`, run);
    for (const { reply, fault, stripe: after } of this.send(stripe, call, hour)) {
      if (fault && faultsLeft === 0) break;
      const sent = () => `${name} sends ${call.name}${call.key ? ` under ${call.key}` : ''}`;
      add(() => `${sent()}: ${model.describe(reply)}${fault ? ` (FAULT: ${fault})` : ''}`, {
        stripe: after,
        workers: workers.with(place, { run, reply, isStale: worker.isStale }),
        faultsLeft: faultsLeft - (fault ? 1 : 0),
      });
    }
  }

  private committed(state: State, place: number, { rows, run }: { rows?: object; run?: object }) {
    const goesOn = run && this.product.plan(run, state.hour);
    const workers = state.workers.map((other, otherPlace) => {
      if (otherPlace === place) return goesOn && { run, isStale: false };
      return other && rows ? { ...other, isStale: true } : other;
    });
    return { rows: rows ?? state.rows, workers };
  }

  private readonly withRequest = this.values.memoize((accepted: Request[], request: Request) =>
    [...accepted, request].sort((left, right) => left.name.localeCompare(right.name)),
  );

  /** The results with no fault come first. */
  private readonly send = this.values.memoize(
    (stripe: model.Stripe, call: Call, hour: number): model.Served[] =>
      hour >= (call.notAfter ?? Infinity)
        ? [{ stripe, reply: UNSENT }]
        : [model.serve, model.serveBadly].flatMap((serve) =>
            serve(stripe, call, hour, this.scenario),
          ),
  );

  private readonly happenings = this.values.memoize((stripe: model.Stripe, hour: number) => [
    ...model.happenings(stripe, hour, this.scenario),
  ]);

  private readonly later = this.values.memoize((stripe: model.Stripe, hour: number) =>
    model.later(stripe, hour, this.scenario),
  );

  private readonly check = this.values.memoize(
    (rows: object, stripe: model.Stripe, accepted: Request[], hour: number) =>
      brokenPromise(this.product.told(rows), stripe, accepted) ??
      this.unsettled(rows, { ...stripe, delayed: [], leftovers: [] }, accepted, hour),
  );

  /** Both workers die, faults end, no shopper returns, and one reconciler is left to finish. */
  private readonly unsettled = this.values.memoize(
    (rows: object, stripe: model.Stripe, accepted: Request[], hour: number) => {
      for (let runs = 0; runs < SETTLING.runs; runs++, hour += SETTLING.hoursApart) {
        [rows, stripe] = this.runAlone(rows, stripe, this.product.resume(rows), hour);
        if (isSettled(this.product.told(rows), stripe, accepted)) return undefined;
        stripe = model.inTheEnd(stripe);
      }
      return `every pending payment settles: the reconciler leaves it at ${this.summary(rows)}`;
    },
  );

  private runAlone(rows: object, stripe: model.Stripe, run: object | undefined, hour: number) {
    for (let steps = 0; steps < SETTLING.steps; steps++) {
      const plan = run && this.product.plan(run, hour);
      if (!plan) break;
      const served = plan.call && this.send(stripe, plan.call, hour)[0];
      const next = this.product.record(rows, plan.run, served?.reply, false, hour);
      [rows, stripe, run] = [next.rows ?? rows, served?.stripe ?? stripe, next.run];
    }
    return [rows, stripe] as const;
  }

  private summary(rows: object): string {
    const { payment, refund, refundIsFlagged, answers } = this.product.told(rows);
    const parts = [
      `payment ${payment}`,
      refund && `refund ${refund}${refundIsFlagged ? ' and flagged' : ''}`,
      ...Object.entries(answers).map(([name, status]) => `"${name}" answered ${status}`),
    ];
    return parts.filter(Boolean).join(', ');
  }
}

type Add = (label: () => string, changes: Partial<State>) => void;

function nameOf(place: number): string {
  return `worker ${'AB'[place]}`;
}

function traceOf(last: State): string {
  const labels: string[] = [];
  for (let state = last; state.previous; state = state.previous) labels.unshift(state.label!());
  return labels.map((label, place) => `${String(place + 1).padStart(3)}. ${label}`).join('\n');
}
