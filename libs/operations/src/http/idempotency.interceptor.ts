import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallHandler,
  type ExecutionContext,
  Injectable,
  type NestInterceptor,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { mergeMap, type Observable } from 'rxjs';
import { stringify } from 'safe-stable-stringify';
import { backoffMs, CodedError, digest, Settings, untilDeadline } from '#core';
import { idempotencyKeyOf } from './idempotency-key.js';
import type { Claimed, Identity } from '../store/operation.entity.js';
import { keyOf, Operations } from '../store/operations.js';
import {
  type OperationResponse,
  type Begun,
  NOT_KNOWN_YET,
  type Work,
} from '../store/operation-response.js';

declare module 'fastify' {
  interface FastifyRequest {
    /** For the request's log line. */
    operationId?: string;
  }
}

// A duplicate holds no connection while it waits: it looks again, in a query shared with others.
// Behind a backlog thousands wait at once, and quicker looks would take the whole processor.
const POLL_BACKOFF = { firstMs: 20, factor: 1.5, capMs: 1_000 };
// Each conflict means that another request got through, so only a crowd on one object nears this.
const MAX_CLAIM_TRIES = 50;

/** `done` is there only for the request that began the operation. */
type Found = Pick<Begun, 'operation'> & Partial<Begun>;
type Reply = OperationResponse & { replayed?: boolean };

/** Gives each key one operation, and every request that bears the key that operation's answer. */
@Injectable()
export class IdempotencyInterceptor implements NestInterceptor<Work, string> {
  private readonly claiming = new Map<string, Promise<Found>>();

  constructor(
    private readonly operations: Operations,
    private readonly settings: Settings,
  ) {}

  intercept(context: ExecutionContext, next: CallHandler<Work>): Observable<string> {
    const [request, response] = context.getArgs<[FastifyRequest, FastifyReply]>();
    const key = idempotencyKeyOf(request.raw);
    return next.handle().pipe(
      mergeMap(async (work) => {
        const deadlineMs = Date.now() + this.settings.requestWaitMs;
        const identity = identify(request, key, work);
        const { operation, done } = await this.findOrBegin(work, identity, deadlineMs);
        request.operationId = operation.id;
        if (operation.fingerprint !== identity.fingerprint) {
          const detail = 'This Idempotency-Key belongs to a request with another route or body';
          throw new CodedError('idempotency_key_reused', detail);
        }
        const reply = done
          ? await this.firstReply(work, { operation, done }, deadlineMs)
          : (storedReply(operation) ?? (await this.awaitReply(work, operation, deadlineMs)));
        return send(response, reply);
      }),
    );
  }

  private async findOrBegin(work: Work, identity: Identity, deadlineMs: number): Promise<Found> {
    const operation = await this.operations.find(identity);
    if (operation) return { operation };
    // A twin in this process shares the first one's claim, or its refusal, instead of racing it.
    const request = `${keyOf(identity)} ${identity.fingerprint}`;
    const twin = this.claiming.get(request);
    if (twin) return { operation: (await twin).operation };
    const claim = this.begin(work, identity, deadlineMs);
    this.claiming.set(request, claim);
    try {
      return await claim;
    } finally {
      this.claiming.delete(request);
    }
  }

  private async begin(work: Work, identity: Identity, deadlineMs: number): Promise<Found> {
    for (let tries = 0; tries < MAX_CLAIM_TRIES; tries++) {
      let refusal: CodedError | undefined;
      try {
        const begun = await work.begin(identity, deadlineMs);
        if (begun) return begun;
      } catch (error) {
        if (!(error instanceof CodedError)) throw error;
        refusal = error;
      }
      // Even a refusal may be a twin's doing, as when its refund has just taken all that was left.
      const operation = await this.operations.find(identity);
      if (operation) return { operation };
      if (refusal) throw refusal;
    }
    throw new CodedError('too_many_requests', 'Many requests are changing the same object');
  }

  private async firstReply(work: Work, begun: Begun, deadlineMs: number): Promise<Reply> {
    const answer = await untilDeadline(begun.done, deadlineMs);
    if (answer) return answer;
    return { ...(await this.awaitReply(work, begun.operation, deadlineMs)), replayed: false };
  }

  /** Waits for whichever replica is working on the operation. */
  private async awaitReply(work: Work, operation: Claimed, deadlineMs: number): Promise<Reply> {
    for (let polls = 1; ; polls++) {
      const current = await work.describe(operation);
      // Read second: if the work finished meanwhile, the stored bytes are the answer.
      const row = await this.operations.get(operation.id);
      // Without its claim a capture or a cancel looks failed, though its call may have been sent.
      if (!row) {
        const detail =
          'The database has lost this request; send it again, with the same Idempotency-Key';
        throw new CodedError('recovering', detail);
      }
      const stored = storedReply(row);
      if (stored) return stored;
      const leftMs = deadlineMs - Date.now();
      if (current.status !== NOT_KNOWN_YET || leftMs <= 0) return current;
      await sleep(Math.min(leftMs, backoffMs(polls, POLL_BACKOFF)));
    }
  }
}

function identify(request: FastifyRequest, idempotencyKey: string, work: Work): Identity {
  const { method, routeOptions, params } = request;
  return {
    tenantId: work.tenantId,
    keyScope: work.keyScope,
    keyDigest: digest(idempotencyKey),
    idempotencyKey,
    fingerprint: digest(stringify([method, routeOptions.url, params, work.request])),
  };
}

function storedReply(operation: Claimed): Reply | undefined {
  if (!operation.answerStatus || operation.answerBody === null) return undefined;
  return { status: operation.answerStatus, body: operation.answerBody, replayed: true };
}

function send(response: FastifyReply, { status, body, location, replayed }: Reply): string {
  response.code(status).type(status < 400 ? 'application/json' : 'application/problem+json');
  if (replayed) response.header('idempotent-replayed', 'true');
  if (status === NOT_KNOWN_YET) response.headers({ location, 'retry-after': '1' });
  return body;
}
