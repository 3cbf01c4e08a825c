import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { In, Repository } from 'typeorm';
import { MerchantEvent } from '../outbox/event.entity.js';
import { toEventDto } from '../outbox/event.dto.js';
import { Delivery } from '../webhooks/delivery.entity.js';
import { Endpoint } from '../webhooks/endpoint.entity.js';
import type { DeliveryDto, EventHistoryDto } from './event-history.dto.js';

/** What the merchant was told about a payment, for its timeline. */
@Injectable()
export class EventHistory {
  constructor(
    @InjectRepository(MerchantEvent) private readonly events: Repository<MerchantEvent>,
    @InjectRepository(Delivery) private readonly deliveries: Repository<Delivery>,
    @InjectRepository(Endpoint) private readonly endpoints: Repository<Endpoint>,
  ) {}

  /** Oldest first. The caller has checked who may see the payment. */
  async ofPayment(paymentId: string): Promise<EventHistoryDto[]> {
    const events = await this.events
      .createQueryBuilder()
      .where({ paymentId })
      .orderBy('write_order')
      .getMany();
    if (!events[0]) return [];
    const { tenantId } = events[0];
    const endpoints = await this.endpoints.find({ where: { tenantId }, order: { id: 'ASC' } });
    const ids = events.flatMap((event) => endpoints.map(({ id }) => `${event.id}:${id}`));
    const deliveries = await this.deliveries.findBy({ id: In(ids) });
    return events.map((event) => ({
      ...toEventDto(event),
      deliveries: endpoints.flatMap((endpoint) =>
        deliveries
          .filter(({ eventId, endpointId }) => eventId === event.id && endpointId === endpoint.id)
          .map((delivery) => toDeliveryDto(delivery, endpoint)),
      ),
    }));
  }
}

function toDeliveryDto(delivery: Delivery, endpoint: Endpoint): DeliveryDto {
  const canceled = delivery.status === 'pending' && endpoint.removedAt !== null;
  return {
    endpoint_id: endpoint.id,
    endpoint_origin: new URL(endpoint.url).origin,
    status: canceled ? 'canceled' : delivery.status,
    attempts: delivery.attempts,
    last_attempt_at: delivery.attemptedAt?.toISOString() ?? null,
    last_error: delivery.lastError,
    next_attempt_at: canceled ? null : (delivery.dueAt?.toISOString() ?? null),
  };
}
