/** One request that the client made to pay. */
export interface Exchange {
  key: string;
  state: 'waiting' | 'answered' | 'lost';
  status?: number;
  replayed?: boolean;
}

/** Stands between the client and the network, to show its payment requests and lose a reply. */
export class Wire {
  private losesNextReply = false;
  private exchanges: Exchange[];
  private readonly listeners = new Set<() => void>();

  /** The log is kept for the tab, so that it survives a reload and a visit to the bank. */
  constructor(private readonly name: string) {
    const saved = withSession((storage) => storage.getItem(name)) ?? '[]';
    this.exchanges = (JSON.parse(saved) as Exchange[]).map((exchange) =>
      exchange.state === 'waiting' ? { ...exchange, state: 'lost' } : exchange,
    );
  }

  readonly read = (): Exchange[] => this.exchanges;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  readonly fetch: typeof fetch = async (url, request) => {
    const key = new Headers(request?.headers).get('idempotency-key');
    if (key === null) return fetch(url, request);
    const index = this.exchanges.length;
    const isLost = this.losesNextReply;
    this.losesNextReply = false;
    this.record(index, { key, state: 'waiting' });
    try {
      const response = await fetch(url, request);
      if (isLost) throw new TypeError('The reply was lost');
      const replayed = response.headers.has('idempotent-replayed');
      this.record(index, { key, state: 'answered', status: response.status, replayed });
      return response;
    } catch (error) {
      this.record(index, { key, state: 'lost' });
      throw error;
    }
  };

  loseNextReply(): void {
    this.losesNextReply = true;
  }

  private record(index: number, exchange: Exchange): void {
    this.exchanges = this.exchanges.toSpliced(index, 1, exchange);
    withSession((storage) => storage.setItem(this.name, JSON.stringify(this.exchanges)));
    for (const listener of this.listeners) listener();
  }
}

/** A browser that blocks storage still gets the demo, with a log that ends with the page. */
function withSession<Result>(act: (storage: Storage) => Result): Result | undefined {
  try {
    return act(sessionStorage);
  } catch {
    return undefined;
  }
}
