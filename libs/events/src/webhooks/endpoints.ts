import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { IsNull, Repository } from 'typeorm';
import { Clock, existing, newId } from '#core';
import { UNPLACED } from '../outbox/event.entity.js';
import { FeedPositions } from '../feed/feed-positions.js';
import { checkEndpointUrl } from './endpoint-url.js';
import { Endpoint } from './endpoint.entity.js';

export interface NewEndpoint {
  tenantId: string;
  url: string;
  /** Permits plain HTTP beyond loopback. */
  allowHttp?: boolean;
}

export interface EndpointSummary extends Pick<Endpoint, 'id' | 'tenantId' | 'url' | 'createdAt'> {
  pending: number;
  failed: number;
  /** Of the delivery that is to be tried next, among those that have failed before. */
  lastError: string | null;
}

@Injectable()
export class Endpoints {
  constructor(
    @InjectRepository(Endpoint) private readonly endpoints: Repository<Endpoint>,
    private readonly positions: FeedPositions,
    private readonly clock: Clock,
  ) {}

  /** The endpoint gets the events that commit from now on. */
  async add({ tenantId, url, allowHttp = false }: NewEndpoint): Promise<Endpoint> {
    const endpoint: Endpoint = {
      id: newId('we'),
      tenantId,
      url: checkEndpointUrl(url, allowHttp),
      secret: `whsec_${randomBytes(32).toString('base64')}`,
      queuedPosition: await this.positions.placeAll(tenantId),
      createdAt: this.clock.now(),
      removedAt: null,
    };
    await this.endpoints.insert(endpoint);
    return endpoint;
  }

  async get(id: string): Promise<Endpoint> {
    return existing(await this.endpoints.findOneBy({ id, removedAt: IsNull() }), 'endpoint');
  }

  list(tenantId?: string): Promise<EndpointSummary[]> {
    const deliveries = 'FROM webhook_deliveries WHERE endpoint_id = endpoint.id';
    return this.endpoints.query<EndpointSummary[]>(
      `SELECT id, tenant_id tenantId, url, created_at createdAt,
         (SELECT COUNT(*) ${deliveries} AND status = 'pending') pending,
         (SELECT COUNT(*) ${deliveries} AND status = 'failed') failed,
         (SELECT last_error ${deliveries} AND status = 'pending' AND last_error IS NOT NULL
          ORDER BY due_at LIMIT 1) lastError
       FROM webhook_endpoints endpoint
       WHERE removed_at IS NULL AND tenant_id = COALESCE(?, tenant_id) ORDER BY id`,
      [tenantId ?? null],
    );
  }

  /** Nothing more is sent. The row stays, so that past deliveries can still say where they went. */
  async remove(id: string): Promise<void> {
    await this.get(id);
    await this.endpoints.update({ id }, { removedAt: this.clock.now(), secret: '' });
  }

  /** The endpoints that have an event to queue or a delivery that is due. */
  withWork(): Promise<Endpoint[]> {
    // Each subquery reads one index entry, however long the backlog or the history is.
    const hasWork = `(
      (SELECT last_position FROM event_feeds WHERE tenant_id = endpoint.tenant_id) > queued_position
      OR (SELECT 1 FROM events FORCE INDEX (by_position)
          WHERE tenant_id = endpoint.tenant_id AND position = ${UNPLACED} LIMIT 1)
      OR (SELECT due_at FROM webhook_deliveries FORCE INDEX (by_due_time)
          WHERE endpoint_id = endpoint.id AND status = 'pending' ORDER BY due_at LIMIT 1) <= :now)`;
    return this.endpoints
      .createQueryBuilder('endpoint')
      .where({ removedAt: IsNull() })
      .andWhere(hasWork, { now: this.clock.now() })
      .getMany();
  }
}
