export { NotificationsModule } from './notifications.module.js';
export { Notifier } from './delivery/notifier.js';
