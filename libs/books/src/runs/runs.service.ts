import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository, MoreThanOrEqual, Not } from 'typeorm';
import { type AuditAction, type AuditActor, AuditLog } from '#audit';
import { after, Clock, CodedError, existing, invalidField, newId } from '#core';
import { Deployment, type Condition, type Write, inTransaction } from '#db';
import { type FileFormat, providerOf } from '#providers';
import { BooksLock } from '../sql/books-lock.js';
import { ProviderBooks } from '../bookkeeping/provider-books.js';
import { BusinessCalendar } from '../calendar/business-calendar.js';
import { Calendar, type Days } from '../calendar/calendar.js';
import type { FileOptions } from '../files/row-reader.js';
import { readStatement } from '../files/statement-file.js';
import { Run } from '../store/run.entity.js';
import { RunPerformer } from './run.performer.js';
import { RunStore, START } from '../store/run.store.js';
import type { ApiRun } from '../store/coverage.js';

const PROGRESS_BATCHES = 50;

export interface RunParams {
  account: string;
  /** A person's name, or what else began it. */
  startedBy: string;
  /** For the audit log. The schedule has none. */
  actor?: AuditActor;
}

export interface DaysParams extends RunParams, Days {
  /** The business time zone, unless given. */
  timezone?: string;
}

export interface FileParams extends RunParams, FileOptions {
  name?: string;
  bytes: AsyncIterable<Buffer>;
  /** Cancels the import, unless the whole file has been read and stored. */
  signal?: AbortSignal;
}

type DaysRun = Run & Pick<ApiRun, 'fromAt' | 'untilAt'>;

/** A run that is under way. It goes on whether or not anyone waits for `ended`, which never rejects. */
export interface Started {
  id: string;
  ended: Promise<unknown>;
}

/** Starts runs, and resumes unfinished ones. */
@Injectable()
export class RunsService implements OnModuleDestroy {
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(
    @InjectRepository(Run) private readonly runs: Repository<Run>,
    private readonly store: RunStore,
    private readonly performer: RunPerformer,
    private readonly provider: ProviderBooks,
    private readonly lock: BooksLock,
    private readonly deployment: Deployment,
    private readonly calendar: BusinessCalendar,
    private readonly audit: AuditLog,
    private readonly clock: Clock,
  ) {}

  /** Asking again for days whose run broke off resumes that run. */
  async ofDays(params: DaysParams): Promise<Started> {
    const run = this.daysRun(params);
    const { actor, from, to } = params;
    const resumed = await this.resumeBroken(run, actor);
    return resumed ?? this.begin(run, actor, { from, to, timezone: run.timezone });
  }

  /** The same, but it joins a run of these days that is under way, on whichever replica. */
  async ofDaysOrJoin(params: DaysParams): Promise<Pick<Started, 'id'>> {
    const run = this.daysRun(params);
    const { account, fromAt, untilAt, timezone } = run;
    const { actor, from, to } = params;
    const isFinal = ({ startedAt }: Run): boolean => startedAt >= finalFrom(run);
    // Another request may resume or start a run after the read, so each miss reads again.
    for (let hasTriedResume = false; ; hasTriedResume = true) {
      const earlier = await this.runs.find({
        select: { id: true, status: true, startedAt: true, ordinal: true },
        where: { account, source: 'api', fromAt, untilAt },
      });
      const running = earlier.find(
        (one) => one.status === 'running' && isFinal(one) === isFinal(run),
      );
      if (running) return running;
      if (hasTriedResume) {
        const next = {
          ...run,
          ordinal: Math.max(0, ...earlier.map((one) => one.ordinal ?? 0)) + 1,
        };
        const entry = this.entryWrites(next, actor, 'run.start', { from, to, timezone });
        if (await this.store.add(next, entry)) return this.perform(next);
      } else {
        const resumed = await this.resumeBroken(run, actor);
        if (resumed) return resumed;
      }
    }
  }

  /** Does nothing if the last of these days has had its scheduled run. */
  async onSchedule(params: DaysParams): Promise<void> {
    const run = { ...this.daysRun(params), scheduledDay: params.to };
    if (await this.store.add(run)) await this.perform(run).ended;
  }

  async ofPayout(params: RunParams & { payoutId: string }): Promise<Started> {
    this.provider.requireKey(params.account);
    const { actor, payoutId } = params;
    return this.begin({ ...this.newRun(params, 'payout'), payoutId }, actor, {
      payout_id: payoutId,
    });
  }

  /** Resolves once the whole file has been read and found sound; the matching then goes on. */
  async ofFile(params: FileParams): Promise<Started> {
    const provider = providerOf(params.account);
    const { files: format } = provider.books;
    if (!format) {
      const detail = `${provider.name}'s downloads cannot be imported. Run the same days against ${provider.name} instead.`;
      throw new CodedError('invalid_request', detail);
    }
    const run = this.newRun(params, 'file', params.timezone);
    await this.store.add(run);
    const reading = this.readFile(run, params, format).catch(async (error: unknown) => {
      await this.store.dropReadings(run);
      await this.runs.delete(run.id);
      params.signal?.throwIfAborted();
      throw error;
    });
    // A refusal goes to the caller, and leaves the run nothing to do.
    const started = this.perform(run, () =>
      reading.then(
        () => this.performer.perform(run),
        () => undefined,
      ),
    );
    await reading;
    return started;
  }

  async resume(id: string, actor?: AuditActor): Promise<Started> {
    const run = existing(await this.runs.findOneBy({ id }), 'run');
    const { status, phase } = run;
    const started = await this.resumeIncomplete(run, actor);
    if (started) return started;
    const why = phase === 'done' ? 'has gone as far as it can: start a new one' : `is ${status}`;
    const detail = `Only a run that broke off can resume; this one ${why}`;
    throw new CodedError('action_not_allowed', detail);
  }

  /** Finishes the runs whose worker died, and those whose wait after a failure is over. */
  async resumeDue(): Promise<void> {
    const dueBy = this.clock.now();
    while (!this.lock.isStopping) {
      const [run] = await this.store.queue.lease({ limit: 1, dueBy, order: 'due_at' });
      if (!run) return;
      await this.perform(run).ended;
    }
  }

  /** Breaks off what is running, for another worker to resume. */
  async stop(): Promise<void> {
    this.lock.isStopping = true;
    await Promise.all(this.underWay);
  }

  onModuleDestroy(): Promise<void> {
    return this.stop();
  }

  private async readFile(run: Run, params: FileParams, format: FileFormat): Promise<void> {
    let last = START;
    const deployment = await this.deployment.id();
    const options = { ...params, provider: providerOf(run.account), format, deployment };
    const facts = await readStatement(params.bytes, options, async (readings) => {
      this.lock.throwIfStopping();
      params.signal?.throwIfAborted();
      if (last.number % PROGRESS_BATCHES === 0)
        await this.store.update(run, { rowsRead: last.rowsThrough });
      last = await this.store.append(run, last, readings);
    });
    params.signal?.throwIfAborted();
    const [name, rowsRead] = [params.name ?? null, last.rowsThrough];
    const upload = { file_name: name, file_sha256: facts.sha256, rows: rowsRead };
    await this.store.update(
      run,
      {
        file: { ...facts, name },
        rowsRead,
        fromAt: facts.span && new Date(facts.span.fromMs),
        untilAt: facts.span && new Date(facts.span.untilMs),
      },
      this.entryWrites(run, params.actor, 'run.upload', upload),
    );
  }

  private daysRun(params: DaysParams): DaysRun {
    const run = this.newRun(params, 'api', params.timezone);
    const calendar = new Calendar(run.timezone);
    const [fromAt, untilAt] = [calendar.startOf(params.from), calendar.endOf(params.to)];
    if (untilAt <= fromAt) throw invalidField('from', 'must not be after to');
    const today = calendar.dayOf(run.startedAt);
    if (params.to > today) {
      const detail = `${params.to} has not begun in ${run.timezone}. The last day that can be run is ${today}.`;
      throw new CodedError('invalid_request', detail);
    }
    this.provider.requireKey(params.account);
    return { ...run, fromAt, untilAt };
  }

  private newRun({ account, startedBy }: RunParams, source: Run['source'], timezone?: string): Run {
    const startedAt = this.clock.now();
    return {
      id: newId('run'),
      ...this.store.queue.leasedAtInsert(startedAt),
      ...{ account, source, startedBy, startedAt },
      status: 'running',
      phase: 'reading',
      timezone: timezone ?? this.calendar.zone,
      ...{
        scheduledDay: null,
        ordinal: null,
        fromAt: null,
        untilAt: null,
        payoutId: null,
        file: null,
      },
      ...{ rowsRead: 0, rowsChecked: 0, findings: null, finishedAt: null },
      ...{ listedUntil: null, provedFrom: null, provedUntil: null, prunedAt: null },
    };
  }

  private async begin(run: Run, actor: AuditActor | undefined, asked: object): Promise<Started> {
    await this.store.add(run, this.entryWrites(run, actor, 'run.start', asked));
    return this.perform(run);
  }

  private entryWrites(
    { id, account }: Run,
    actor: AuditActor | undefined,
    action: AuditAction,
    after: object,
  ): Write[] {
    return actor
      ? [this.audit.write({ actor, action, account, subject: id, before: null, after })]
      : [];
  }

  private async resumeBroken(run: DaysRun, actor?: AuditActor): Promise<Started | undefined> {
    const { account, fromAt, untilAt } = run;
    const startedAt = MoreThanOrEqual(finalFrom(run));
    const broken = await this.runs.findOne({
      where: { account, source: 'api', fromAt, untilAt, status: 'incomplete', startedAt },
      order: { startedAt: 'DESC' },
    });
    return broken ? this.resumeIncomplete(broken, actor) : undefined;
  }

  private async resumeIncomplete(
    { id, account }: Run,
    actor?: AuditActor,
  ): Promise<Started | undefined> {
    const dueBy = this.clock.now();
    const isResumed = await inTransaction(this.runs.manager, async (transaction) => {
      const { affected } = await transaction.update(
        Run,
        { id, status: 'incomplete', phase: Not('done') },
        { dueAt: dueBy, attempts: 0, status: 'running' },
      );
      if (affected === 1 && actor) {
        await this.audit.record(transaction, {
          actor,
          action: 'run.resume',
          account,
          subject: id,
          before: { status: 'incomplete' },
          after: { status: 'running' },
        });
      }
      return affected === 1;
    });
    if (!isResumed) return undefined;
    const only: Condition = ['id = ?', id];
    const [run] = await this.store.queue.lease({ limit: 1, dueBy, order: 'due_at', only });
    return run && this.perform(run);
  }

  private perform(run: Run, work = (): Promise<void> => this.performer.perform(run)): Started {
    const ended = this.store.queue.hold(run, work).finally(() => this.underWay.delete(ended));
    this.underWay.add(ended);
    return { id: run.id, ended };
  }
}

/** A run that began before this may lack rows of its days. */
function finalFrom({ account, untilAt }: DaysRun): Date {
  return after(untilAt, providerOf(account).books.bookingLagMs);
}
