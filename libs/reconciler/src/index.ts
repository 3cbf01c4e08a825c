export { Inbox } from './inbox/inbox.js';
export { Reconciler } from './jobs/reconciler.js';
export { ReconcilerModule } from './reconciler.module.js';
