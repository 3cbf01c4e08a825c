/** What the explorer, the model of Stripe and the product say to each other. Time is in hours. */

export const PRICE = 1000;

/** What a merchant asks for. The name is also the operation's id. */
export type Request =
  | { name: string; kind: 'payment'; method: 'card' | 'hold' }
  | { name: string; kind: 'capture' | 'refund'; amount: number }
  | { name: string; kind: 'cancel' | 'cancel_refund' };

export interface Call {
  name: 'create' | 'confirm' | 'capture' | 'cancel' | 'read' | 'refund' | 'list_refunds';
  intent?: string;
  amount?: number;
  manual?: boolean;
  /** For a create: confirm in the same call. */
  confirm?: boolean;
  /** Absent for a read, and for a key that is never used again. */
  key?: string;
  /** From this hour on, the call is not sent. */
  notAfter?: number;
}

export interface Intent {
  id: string;
  status: string;
  manual: boolean;
  declined: boolean;
  /** Each amount that it has taken. */
  taken: number[];
}

export interface Refund {
  id: string;
  intent: string;
  status: 'pending' | 'succeeded' | 'failed';
  amount: number;
}

export type Reply = { replayed?: boolean } & (
  | { kind: 'intent'; intent: Intent }
  | { kind: 'refund'; refund: Refund }
  | { kind: 'list'; refunds: Refund[] }
  | { kind: 'error'; status: number; type: string; code?: string }
  | { kind: 'timeout' | 'unsent' }
);

/** What a merchant can see. */
export interface Told {
  payment: string;
  captured: number;
  refund?: string;
  /** The refund has been handed to finance. */
  refundIsFlagged: boolean;
  /** The stored HTTP status of each request that has its answer, by the request's name. */
  answers: Record<string, number>;
}

/**
 * The product, cut at each point where a worker can be paused. `Rows` is what the database holds
 * and `Run` is a worker's memory. Both are plain values, which the explorer only compares.
 */
export interface Product<Rows extends object = object, Run extends object = object> {
  /** Commits a request, unless it is refused. */
  claim(
    rows: Rows | undefined,
    request: Request,
    hour: number,
  ): { rows: Rows; run?: Run } | undefined;
  /** The reconciler takes up the operation that is due, if there is one. */
  resume(rows: Rows): Run | undefined;
  /** The run's next step, which may need no call. Nothing if the run ends here. */
  plan(run: Run, hour: number): { run: Run; step: string; call?: Call } | undefined;
  /** Gives `rows` if it commits, and `run` if it goes on. `isStale`: another has committed since the run read. */
  record(
    rows: Rows,
    run: Run,
    reply: Reply | undefined,
    isStale: boolean,
    hour: number,
  ): { rows?: Rows; run?: Run };
  /** How many sends the open capture or refund has counted. */
  sends(rows: Rows): number;
  told(rows: Rows): Told;
}
