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

/** `attempt` reads, decides and commits. After a conflict it does all three again. */
export async function retryOnConflict<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ConflictError) || tries === MAX_TRIES) throw error;
    }
  }
}
