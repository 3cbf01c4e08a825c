export { Ledger, type Movement } from './ledger.js';
export { LedgerModule } from './ledger.module.js';
export type { Posting } from './posting.entity.js';
