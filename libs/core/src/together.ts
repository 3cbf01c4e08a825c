import { setImmediate } from 'node:timers/promises';

let turn: Promise<void> | undefined;

/**
 * Waits for everything else that arrived in this turn of the event loop. They then take each step
 * one after another, while its code is still in the processor's cache.
 */
export function together(): Promise<void> {
  turn ??= setImmediate().then(() => (turn = undefined));
  return turn;
}
