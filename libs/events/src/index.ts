export {
  type DeliveryView,
  EventHistory,
  type EventWithDeliveries,
} from './history/event-history.js';
export { EventDto } from './outbox/event.dto.js';
export { EventsModule } from './events.module.js';
export { Feed } from './feed/feed.js';
export { type NewEvent, Outbox } from './outbox/outbox.js';
export { Deliveries } from './webhooks/deliveries.js';
export { Dispatcher } from './webhooks/dispatcher.js';
export { Endpoints } from './webhooks/endpoints.js';
export { JsonPoster } from './webhooks/json-poster.js';
