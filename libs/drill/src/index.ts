export { audit, type Damage, DAMAGES } from './audit/audit.js';
export type * from './audit/facts.js';
export { type DrillResult, PAYMENTS, runDrill } from './drill.js';
