export { audit, type Audit, type Damage, DAMAGES, type Finding } from './audit/audit.js';
export type * from './audit/facts.js';
export { gatherFacts } from './audit/gather.js';
export { type DrillOptions, type DrillResult, PAYMENTS, runDrill } from './drill.js';
export { toAnswer } from './traffic/client.js';
