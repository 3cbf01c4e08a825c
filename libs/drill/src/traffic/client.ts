import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request as httpRequest } from 'undici';
import { backoffMs, digest, untilDeadline } from '#core';
import type { Answer, Exchange, Shown } from '../audit/facts.js';
import type { Dice } from '../dice.js';
import type { DrillSystem } from '../system/drill-system.js';
import type { Tally } from '../tally.js';
import { Pace } from './pace.js';

const RETRY_BACKOFF = { firstMs: 100, factor: 1.6, capMs: 2_000 };
const IMPATIENT_WAIT_MS = [5, 300] as const;
// Each wait is longer than the last, so that a slow system is not buried under retries.
const PATIENT_WAIT_MS = 2_000;
const ANSWER_WITHIN_MS = 60_000;

export interface Request extends Exchange {
  path: string;
  /** Absent for a GET. */
  body?: object;
}

type Body = Partial<Shown> & { code?: string; payment?: Shown; refund?: Shown };

/** Keeps of an HTTP answer what the audit needs. `known` is the number of answers heard before asking. */
function toAnswer(status: number, text: string, replayed: boolean, known: number): Answer {
  const body = JSON.parse(text) as Body;
  const object = body.payment ?? body.refund ?? (body.id ? (body as Shown) : undefined);
  const shown = object && {
    id: object.id,
    status: object.status,
    amount: object.amount,
    amount_captured: object.amount_captured,
    provider_id: object.provider_id,
  };
  return { status, code: body.code, replayed, digest: digest(text), shown, known };
}

/** A merchant's HTTP client with bad habits. It writes down everything that it is told. */
export class Client {
  readonly requests: Request[] = [];
  readonly pace = new Pace();
  private readonly agent = new Agent({ headersTimeout: ANSWER_WITHIN_MS });
  private readonly inFlight = new Set<Promise<unknown>>();

  constructor(
    private readonly system: DrillSystem,
    private readonly faults: Tally,
    private readonly signal: AbortSignal,
  ) {}

  /** Asks under one key until the answer is clear, or has been 202 as often as `patience` allows. */
  async ask(request: Request, dice: Dice, patience: number): Promise<Answer | undefined> {
    this.requests.push(request);
    for (let tries = 1, unknowns = 0; ; tries++) {
      const answer = await this.tryOnce(request, dice, tries);
      if (answer?.status === 202 && ++unknowns >= patience) return undefined;
      if (answer && !callsForRetry(answer)) return answer;
      await sleep(backoffMs(tries, RETRY_BACKOFF), undefined, { signal: this.signal });
    }
  }

  /** One HTTP request to any replica. Gives `undefined` if no answer came. */
  send(request: Request, dice: Dice, signal?: AbortSignal): Promise<Answer | undefined> {
    const heard = this.exchange(dice.pick(this.system.urls()), request, signal).finally(() =>
      this.inFlight.delete(heard),
    );
    this.inFlight.add(heard);
    return heard;
  }

  /** Waits for the answers to duplicates that nobody stayed for. */
  async idle(): Promise<void> {
    await Promise.all(this.inFlight);
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }

  private async tryOnce(request: Request, dice: Dice, tries: number): Promise<Answer | undefined> {
    if (dice.chance(0.15)) {
      this.faults.add('client_duplicated');
      void this.send(request, dice);
    }
    const isImpatient = tries === 1 && dice.chance(0.15);
    const waitMs = isImpatient ? dice.between(...IMPATIENT_WAIT_MS) : tries * PATIENT_WAIT_MS;
    const line = isImpatient ? new AbortController() : undefined;
    const answer = await untilDeadline(this.send(request, dice, line?.signal), Date.now() + waitMs);
    if (!answer && line) {
      this.faults.add('client_hung_up');
      line.abort();
    }
    return answer;
  }

  private async exchange(
    origin: string,
    { path, key, body, answers }: Request,
    signal: AbortSignal | undefined,
  ): Promise<Answer | undefined> {
    const known = answers.length;
    const sentAtMs = Date.now();
    const authorization = `Bearer ${this.system.merchantKey}`;
    try {
      const response = await httpRequest(origin + path, {
        method: body ? 'POST' : 'GET',
        headers: { authorization, 'content-type': 'application/json', 'idempotency-key': key },
        body: body && JSON.stringify(body),
        dispatcher: this.agent,
        signal,
      });
      const replayed = response.headers['idempotent-replayed'] === 'true';
      const answer = toAnswer(response.statusCode, await response.body.text(), replayed, known);
      answers.push(answer);
      if (answer.status < 500) this.pace.answered(Date.now() - sentAtMs);
      return answer;
    } catch {
      return undefined;
    }
  }
}

function callsForRetry({ status, code }: Answer): boolean {
  return status === 202 || status === 429 || status >= 500 || code === 'operation_in_progress';
}
