export { Idempotent, Keyed } from './http/idempotent.decorator.js';
export { OperationsModule } from './operations.module.js';
export { ConflictError, retryOnConflict } from './runner/conflict.js';
export { type Actor, ACTORS, type Backoff, Execution, pollLater } from './runner/execution.js';
export { Runner } from './runner/runner.js';
export type * from './runner/runner.types.js';
export { NOT_KNOWN_YET, type OperationResponse } from './store/operation-response.js';
export type { Identity, Operation } from './store/operation.entity.js';
export { Operations, type Progress } from './store/operations.js';
