import type { Claimed, Identity } from './operation.entity.js';

export const NOT_KNOWN_YET = 202;

export interface OperationResponse {
  status: number;
  /** JSON text. */
  body: string;
  /** Where to look again, on a 202. */
  location?: string;
}

export interface Begun {
  operation: Claimed;
  /** Settles when this process stops working on the operation; with the answer, if it has one. */
  done: Promise<OperationResponse | undefined>;
}

/** What an `@Idempotent()` handler returns: a description of work, with nothing done yet. */
export interface Work {
  tenantId: string;
  keyScope: string;
  /** The validated body with its defaults filled in. Equal requests mean the same intention. */
  request: object;
  /**
   * Commits an operation for `identity` together with its subject, and sets to work. Gives
   * `undefined` if that commit met a conflict, and throws a `CodedError` to refuse.
   */
  begin(identity: Identity, deadlineMs: number): Promise<Begun | undefined>;
  /** The answer as things stand, for an operation that has none stored. */
  describe(operation: Claimed): Promise<OperationResponse>;
}
