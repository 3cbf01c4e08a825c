import type { Schemas } from './results.js';

export interface KeyStorage {
  getItem(name: string): string | null;
  setItem(name: string, value: string): void;
}

/** One wish to pay for an order. It never holds a token or a client secret. */
export interface Intention {
  key: string;
  /** The service may have a payment under the key. */
  sent?: boolean;
  /** The request whose outcome nobody has heard, and when the shopper made it. */
  open?: { request: Schemas['PaymentRequest']; atMs: number };
}

export interface Intentions {
  current(): Intention;
  /** Does nothing if another tab has already moved on from the key `from`. */
  replace(from: string, next: Intention): void;
}

export function newIntention(): Intention {
  // Not randomUUID, which a page served over plain HTTP lacks.
  const words = crypto.getRandomValues(new Uint32Array(4));
  return { key: Array.from(words, (word) => word.toString(16).padStart(8, '0')).join('') };
}

/**
 * Keeps an order's intention where every tab sees it. If storage is missing, blocked or full, it
 * stays in memory, and the service's one payment for each order is what joins the tabs.
 */
export function keepIntentions(name: string, given?: KeyStorage): Intentions {
  let remembered = newIntention();
  let isUsable = true;
  const withStorage = (use: (storage: KeyStorage) => void): void => {
    try {
      if (isUsable) use(given ?? (globalThis as unknown as PageGlobals).window.localStorage);
    } catch {
      isUsable = false;
    }
  };
  const current = (): Intention => {
    withStorage((storage) => {
      const saved = JSON.parse(storage.getItem(name) ?? 'null') as Intention | null;
      if (saved?.key) remembered = saved;
    });
    return remembered;
  };
  return {
    current,
    replace(from, next) {
      if (current().key !== from) return;
      remembered = next;
      withStorage((storage) => storage.setItem(name, JSON.stringify(next)));
    },
  };
}

interface PageGlobals {
  window: { localStorage: KeyStorage };
}
