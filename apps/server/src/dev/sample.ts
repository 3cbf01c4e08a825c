import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { Keys } from '#access';
import { createLog, type Log, Settings, type Variables } from '#core';
import {
  planSample,
  playDay,
  SampleClock,
  type SampleProgress,
  type Stage,
  startOfNextDay,
} from '#demo';
import { Foreground } from '#payments';
import { Reconciler } from '#reconciler';
import type { Simulator } from '#stripe-simulator';
import { type Service, startService } from '../service.js';
import { Timers } from '../timers/timers.js';

export const SAMPLE_ACCOUNT = 'sample';

/**
 * The demo's past, made in the background by a second replica whose clock is behind. It has a
 * Stripe account of its own, so its time, faults and books never touch the user's payments.
 */
export class Sample {
  readonly clock = new SampleClock();
  private progress: SampleProgress;
  private stopping = false;
  /** Resolves when the making has ended, for whatever reason. */
  ended = Promise.resolve();

  /** Before the simulator starts, or it would run an interrupted sample's payouts up to today. */
  constructor(
    private readonly file: string,
    private readonly zone: string,
  ) {
    this.progress = existsSync(file)
      ? (JSON.parse(readFileSync(file, 'utf8')) as SampleProgress)
      : planSample(zone);
    if (!this.isComplete) this.clock.set(startOfNextDay(this.progress, zone).toMillis());
  }

  get isComplete(): boolean {
    return this.progress.nextDay > this.progress.lastDay;
  }

  /** Call as soon as `live` has started: to its timers, the sample's work would look overdue. */
  start(live: Service, simulator: Simulator, variables: Variables, log: Log): void {
    if (this.isComplete) return;
    const resume = live.app.get(Timers).pause();
    this.ended = this.make(live, simulator, variables)
      .catch((error: unknown) => log.error({ err: error }, 'the sample month was cut short'))
      .finally(() => {
        if (this.stopping) return;
        // Once the account's time has caught up it must never go back, even after a failure.
        this.save({ ...this.progress, nextDay: this.progress.lastDay + 1 });
        this.clock.set(Date.now());
        resume();
      });
  }

  /** Ends after the day in hand. The next start takes it up from there. */
  stop(): Promise<void> {
    this.stopping = true;
    return this.ended;
  }

  private async make(live: Service, simulator: Simulator, variables: Variables): Promise<void> {
    const settings = new Settings({
      ...variables,
      STRIPE_SECRET_KEY: undefined,
      PORT: '0',
      // Whatever goes wrong is left to the reconciler at once, with no real waiting.
      REQUEST_WAIT_SECONDS: '0',
      CHARGE_WINDOW_SECONDS: undefined,
      STRIPE_BACKGROUND_RPS: '10000',
    });
    const log = createLog('silent', process.stderr);
    const { app, url, ...replica } = await startService(
      { settings, clock: this.clock, log },
      'api',
    );
    const stripe = simulator.account(SAMPLE_ACCOUNT);
    const sendEventsTo = (origin: string): unknown =>
      stripe.webhooks.configure({
        url: `${origin}/webhooks/stripe/${SAMPLE_ACCOUNT}`,
        secret: settings.accounts[0]?.webhookSecrets[0],
      });
    try {
      sendEventsTo(url);
      const owner = { role: 'merchant', tenant: 'sample-shop', account: SAMPLE_ACCOUNT } as const;
      const key = await app.get(Keys).create(owner);
      const drain = async (): Promise<void> => {
        await app.get(Foreground).drain();
        await stripe.webhooks.idle({});
      };
      const work = async (): Promise<void> => {
        await drain();
        await app.get(Reconciler).pass();
      };
      await this.play(
        { url, merchantKey: key.secret, stripe, clock: this.clock, drain, work },
        live,
      );
      await app.get(Keys).revoke(key.id);
    } finally {
      sendEventsTo(live.url);
      await replica.stop();
    }
  }

  private async play(stage: Stage, live: Service): Promise<void> {
    while (!this.isComplete && !this.stopping) {
      await playDay(stage, this.progress, this.zone, (progress) => this.save(progress));
      // Between days none of the sample's work is open, so the user's own payments get their turn.
      await live.app.get(Reconciler).startDue();
    }
  }

  private save(progress: SampleProgress): void {
    this.progress = progress;
    writeFileSync(`${this.file}.new`, JSON.stringify(progress));
    renameSync(`${this.file}.new`, this.file);
  }
}
