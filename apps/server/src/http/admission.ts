import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { CodedError, Settings } from '#core';

/** Bounds the requests in flight, so that overload is a quick refusal and not a slow collapse. */
@Injectable()
export class Admission {
  private readonly parties = new WeakMap<FastifyRequest, string>();
  private readonly inFlightByParty = new Map<string, number>();
  private inFlight = 0;

  constructor(
    private readonly settings: Settings,
    { httpAdapter }: HttpAdapterHost,
  ) {
    // When the answer is ready, not when the socket closes: a client that hangs up still has work running.
    httpAdapter
      .getInstance<FastifyInstance>()
      .addHook('onSend', (request, _reply, payload, done) => {
        this.leave(request);
        done(null, payload);
      });
  }

  /** A party may hold no more slots than are free, so it always leaves room for the others. */
  enter(request: FastifyRequest, party: string): void {
    const held = this.inFlightByParty.get(party) ?? 0;
    if (held >= this.settings.maxRequestsInFlight - this.inFlight) {
      throw new CodedError('too_many_requests', `${held} of your requests are already in flight`);
    }
    this.parties.set(request, party);
    this.inFlightByParty.set(party, held + 1);
    this.inFlight++;
  }

  private leave(request: FastifyRequest): void {
    const party = this.parties.get(request);
    if (party === undefined) return;
    this.parties.delete(request);
    this.inFlightByParty.set(party, (this.inFlightByParty.get(party) ?? 1) - 1);
    this.inFlight--;
  }
}
