// Each conflict means that another commit got through, so only a crowd on one object nears this.
const MAX_TRIES = 50;

/** A commit wrote nothing, because another got there first. */
export class ConflictError extends Error {
  constructor(
    readonly kind: 'key_taken' | 'reference_taken' | 'stale_version',
    subjectId: string,
  ) {
    super(`A commit to ${subjectId} met a conflict: ${kind}`);
  }
}

/**
 * `attempt` reads, decides and commits. After a conflict it does all three again, unless `beforeRetry`
 * throws. By default that ends it after `MAX_TRIES`.
 */
export async function retryOnConflict<Result>(
  attempt: () => Promise<Result>,
  beforeRetry: (conflict: ConflictError, tries: number) => unknown = limitTries,
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ConflictError)) throw error;
      await beforeRetry(error, tries);
    }
  }
}

function limitTries(conflict: ConflictError, tries: number): void {
  if (tries === MAX_TRIES) throw conflict;
}
