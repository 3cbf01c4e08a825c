/** Stops waiting at `deadlineMs` (epoch milliseconds) and gives `undefined`. The work itself goes on. */
export function untilDeadline<Result>(
  work: Promise<Result>,
  deadlineMs: number,
): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, Math.max(0, deadlineMs - Date.now()), undefined);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
