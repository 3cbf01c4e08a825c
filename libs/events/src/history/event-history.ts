import { Injectable } from '@nestjs/common';
import { Database, type Table } from '#db';
import { MerchantEvent } from '../outbox/event.entity.js';
import { type EventDto, toEventDto } from '../outbox/event.dto.js';
import { Delivery, type DeliveryStatus } from '../webhooks/delivery.entity.js';
import { Endpoint } from '../webhooks/endpoint.entity.js';

export interface DeliveryView {
  endpoint_id: string;
  /** Without its path and query, which can hold a token. */
  endpoint_origin: string;
  /** `canceled`: the endpoint was removed first. */
  status: DeliveryStatus | 'canceled';
  attempts: number;
  last_attempt_at: string | null;
  last_error: string | null;
  next_attempt_at: string | null;
}

export interface EventWithDeliveries extends EventDto {
  deliveries: DeliveryView[];
}

/** What the merchant was told about a payment, for its timeline. */
@Injectable()
export class EventHistory {
  private readonly events: Table<MerchantEvent>;
  private readonly deliveries: Table<Delivery>;
  private readonly endpoints: Table<Endpoint>;

  constructor(database: Database) {
    this.events = database.table(MerchantEvent);
    this.deliveries = database.table(Delivery);
    this.endpoints = database.table(Endpoint);
  }

  /** Oldest first. The caller has checked who may see the payment. */
  async ofPayment(paymentId: string): Promise<EventWithDeliveries[]> {
    const events = await this.events.select('WHERE payment_id = ? ORDER BY write_order', [
      paymentId,
    ]);
    if (!events[0]) return [];
    const endpoints = await this.endpoints.select('WHERE tenant_id = ? ORDER BY id', [
      events[0].tenantId,
    ]);
    return Promise.all(
      events.map(async (event) => ({
        ...toEventDto(event),
        deliveries: await this.deliveriesOf(event, endpoints),
      })),
    );
  }

  private async deliveriesOf(event: MerchantEvent, endpoints: Endpoint[]): Promise<DeliveryView[]> {
    const views = endpoints.map(async (endpoint) => {
      const delivery = await this.deliveries.get(`${event.id}:${endpoint.id}`);
      return delivery ? [deliveryView(delivery, endpoint)] : [];
    });
    return (await Promise.all(views)).flat();
  }
}

function deliveryView(delivery: Delivery, endpoint: Endpoint): DeliveryView {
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
