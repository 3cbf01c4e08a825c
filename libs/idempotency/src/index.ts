export { IdempotencyModule } from './idempotency.module.js';
export { Idempotent } from './idempotent.decorator.js';
export type { Identity, Operation } from './operation.entity.js';
export { Operations, type Progress } from './operations.js';
export { type Answer, type Begun, NOT_KNOWN_YET, type Work } from './work.js';
