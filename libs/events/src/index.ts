export { EventsModule } from './events.module.js';
export { type NewEvent, Outbox } from './outbox.js';
