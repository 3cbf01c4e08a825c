export { Inbox } from './inbox.js';
export { Reconciler } from './reconciler.js';
export { ReconcilerModule } from './reconciler.module.js';
