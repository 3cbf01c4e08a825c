export interface BackoffPolicy {
  firstMs: number;
  factor: number;
  capMs: number;
}

/** The wait after `attempts` failed tries. Jitter keeps rows that failed together from retrying together. */
export function backoffMs(attempts: number, policy: BackoffPolicy, jitter = Math.random()): number {
  const grownMs = policy.firstMs * policy.factor ** Math.max(0, attempts - 1);
  return Math.round(Math.min(grownMs, policy.capMs) * (0.5 + jitter / 2));
}
