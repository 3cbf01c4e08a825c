import { z } from 'zod';
import type { Sandbox, Sandboxes } from '../api/account.sandbox.js';
import { callFilter, type CallName } from '../faults/call.names.js';
import { faultSpec } from '../faults/fault.rules.js';
import { limitSettings } from '../faults/rate.limits.js';
import { control, nothing, timeMs } from './control.definition.js';

export class FaultControls {
  constructor(private readonly sandbox: Sandbox) {}

  readonly add = control(faultSpec, (spec) => this.sandbox.faults.add(spec));

  /** The faults that can still strike. */
  readonly list = control(nothing, () => this.sandbox.faults.active());

  /** Removes one fault, or all of them. */
  readonly clear = control(z.strictObject({ id: z.string().optional() }), ({ id }) =>
    this.sandbox.faults.clear(id),
  );

  /** Does the work that `error_then_work` left, where the object's state still allows it. */
  readonly finishWork = control(nothing, () => {
    for (const finish of this.sandbox.faults.unfinishedWork) finish();
  });
}

export class LimitControls {
  constructor(private readonly sandbox: Sandbox) {}

  /** Replaces all the limits, and starts them with a full allowance. */
  readonly set = control(limitSettings, (settings) => this.sandbox.limits.set(settings));

  /** Calls by name since the last `set`. */
  readonly usage = control(nothing, () => structuredClone(this.sandbox.limits.usage));
}

export class CallControls {
  constructor(private readonly sandbox: Sandbox) {}

  /** Of the latest 10,000 calls, oldest first. */
  readonly list = control(callFilter, (filter) => this.sandbox.calls.list(filter));

  readonly count = control(callFilter, (filter) => this.sandbox.calls.count(filter));

  readonly counts = control(nothing, (): Partial<Record<CallName, number>> =>
    Object.fromEntries(this.sandbox.calls.counts),
  );

  readonly clear = control(nothing, () => this.sandbox.calls.clear());
}

export class KeyControls {
  constructor(private readonly sandbox: Sandbox) {}

  /** Forgets every idempotency key, or those of some calls or above an age, and says how many. */
  readonly forget = control(
    callFilter.pick({ call: true }).extend({ olderThanMs: z.int().min(0).optional() }),
    ({ call, olderThanMs }) => this.sandbox.keys.forget({ call }, olderThanMs),
  );
}

/** One clock serves every account. Each control returns the time in milliseconds since 1970. */
export class ClockControls {
  constructor(private readonly sandboxes: Sandboxes) {}

  readonly now = control(nothing, () => this.sandboxes.clock.nowMs());

  readonly set = control(z.strictObject({ to: timeMs }), ({ to }) => {
    this.sandboxes.clock.set(to);
    this.sandboxes.runDueTasks();
    return to;
  });

  readonly advance = control(
    z.partialRecord(z.enum(['days', 'hours', 'minutes', 'seconds', 'ms']), z.int().min(0)),
    ({ days = 0, hours = 0, minutes = 0, seconds = 0, ms = 0 }): number =>
      this.set({
        to: this.now() + (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000 + ms,
      }),
  );
}
