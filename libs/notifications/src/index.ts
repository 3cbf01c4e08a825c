export { NotificationsModule } from './notifications.module.js';
export { Notifier } from './notifier.js';
