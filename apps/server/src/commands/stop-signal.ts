/** Resolves on the first SIGINT or SIGTERM. Later ones are ignored, so that the drain can finish. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve());
  });
}
