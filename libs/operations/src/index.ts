export { OperationsModule } from './operations.module.js';
export { Idempotent } from './http/idempotent.decorator.js';
export type { Identity, Operation } from './store/operation.entity.js';
export { Operations, type Progress } from './store/operations.js';
export {
  type OperationResponse,
  type Begun,
  NOT_KNOWN_YET,
  type Work,
} from './store/operation-response.js';
