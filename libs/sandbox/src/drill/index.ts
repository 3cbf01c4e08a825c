export { audit, type Damage, DAMAGES, REPORT_DAMAGES } from './audit/audit.js';
export type * from './audit/facts.js';
export { type DrillResult, PAYMENTS, runDrill } from './drill.js';
export { Finance } from './report/finance.js';
