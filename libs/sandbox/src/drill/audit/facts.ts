import type { ProviderId } from '#core';

/** A payment, refund, setup or dispute, as an answer or an event showed it. */
export interface Shown {
  id: string;
  status: string;
  amount: number;
  amount_captured?: number;
  provider?: ProviderId;
  provider_id: string | null;
  customer?: string | null;
  payment_method?: string | null;
}

export interface Answer {
  status: number;
  code?: string;
  replayed: boolean;
  /** Of the body's bytes. */
  digest: string;
  shown?: Shown;
  /** An erasure named something that it left, because it had not ended. */
  leftOpen?: boolean;
  /** How many of the exchange's answers had been heard when this one was asked for. */
  known: number;
  askedAtMs: number;
  heardAtMs: number;
}

/** One request under one key, and every answer that its copies got, in the order heard. */
export interface Exchange {
  kind:
    | ('pay' | 'capture' | 'cancel' | 'refund' | 'cancel_refund' | 'read')
    | ('setup' | 'draft' | 'submit' | 'accept' | 'read_dispute' | 'erase');
  key: string;
  /** What is being paid for. Its payments bear this name at their provider. */
  order: string;
  /** The id in the request's path. */
  target?: string;
  amount?: number;
  /** Where a new payment is to be made. */
  provider?: ProviderId;
  /** When its first copy was sent. */
  beganAtMs?: number;
  answers: Answer[];
}

/** The database went back to a copy, and lost what it had committed between these two times. */
export interface Restore {
  fromMs: number;
  untilMs: number;
  /** The ids of ours on the payments and refunds that the providers made in that span, and can list. */
  madeAtProviders: string[];
  /** The accounts on which a payment was both made and charged in it. */
  lostChargesOn: string[];
  /** When the import had been run again, if the copy was older than its end. */
  importedAgainAtMs?: number;
}

/** A payment that the shop's old code made before the drill. */
export interface PastPayment {
  order: string;
  /** Its intent, or its charge if it has none. */
  providerId: string;
  amount: number;
  isHold: boolean;
  /** The ids of the refunds and disputes that it had by then. */
  history: string[];
}

/** What the drill itself did, which neither the tables nor the simulator show. */
export interface Witnessed {
  exchanges: Exchange[];
  /** The ids of refunds that were made at a provider, not through the service. */
  outsideRefunds: string[];
  /** The provider's id of a payment, for each refund of it that met a stored 500, or was refused in a lost span. */
  refundErrors: string[];
  /** The ids of our refunds that the provider was refusing when someone made them there. */
  replacedRefunds: string[];
  /** Oldest first. */
  restores: Restore[];
  past: PastPayment[];
}

export interface StoredPayment extends Shown {
  account: string;
  amount_captured: number;
  amount_refunded: number;
  amount_reserved: number;
  currency: string;
  flag: string | null;
  closing: string | null;
  reference: string | null;
  created_at: Date;
}

export interface StoredRefund extends Shown {
  account: string;
  payment_id: string;
  origin: string;
  flagged: number;
  created_at: Date;
}

export type Setup = Omit<Shown, 'amount'>;

export interface Stored {
  payments: StoredPayment[];
  refunds: StoredRefund[];
  setups: Setup[];
  disputes: { id: string; status: string; submission_count: number }[];
  disputeActions: { id: string; status: string; marker: string }[];
  /** Each table that holds the email address of an order's shopper. */
  emails: { order: string; table: string }[];
  postings: {
    source_id: string;
    from_book: string;
    to_book: string;
    amount: number;
    currency: string;
  }[];
  /** Oldest first. */
  events: { id: string; type: string; data: Shown }[];
  /** By the id of all that still has an operation in the queue: what may say why. */
  queued: Map<string, string>;
  /** Finance's exceptions about a restore, oldest first. */
  restoreNotices: { account: string; at: Date }[];
  /** The waits for a provider's list to show what a restore has lost. */
  restoreWaits: { id: string; isFinished: number }[];
}

interface Made {
  id: string;
  /** The id of ours that it bears. */
  ourId?: string;
  amount: number;
  currency: string;
}

/** An intent, a charge that has none, or a PayPal order. */
export interface TheirPayment extends Made {
  /** The client's own name for what it pays. */
  order?: string;
  /**
   * In the service's words. `canceled` means that it has no money and that no shopper can give it
   * any, which is true of every PayPal order with no authorisation or capture standing.
   */
  status: string;
  amount_received: number;
}

export interface TheirRefund extends Made {
  /** In the service's words. */
  status: string;
  payment: string;
}

type Metadata = Record<string, string | undefined>;

/** What the simulators hold. Their ids differ, so one list serves for both. */
export interface ProviderBooks {
  payments: TheirPayment[];
  /** Those that took money. */
  charges: { id: string; payment: string }[];
  /** Money that is held, or on its way, and may yet be taken. */
  holds: { id: string; payment: string }[];
  refunds: TheirRefund[];
  setups: (Omit<Setup, 'provider_id'> & { metadata: Metadata })[];
  customers: { id: string; metadata: Metadata }[];
  disputes: {
    id: string;
    status: string;
    /** The marker of each answer of ours that reached it. */
    markers: string[];
    submissions: number;
    /** The drill's evidence is the key of the request that sent it. */
    evidence: Record<'draft' | 'submit', string | null>;
  }[];
  /** `source` is the payment or the refund. A dispute's row has its own id there. */
  transactions: { source: string; book: string; amount: number; currency: string }[];
}

/** Everything that the audit judges by. */
export interface Facts extends Witnessed {
  stored: Stored;
  theirs: ProviderBooks;
}

/** One loss of a cluster's writer. */
export interface Failover {
  fault: 'writer_killed' | 'writer_wiped' | 'writer_frozen' | 'writer_evicted';
  node: string;
  /** Until every running replica had taken a new payment again. Absent if one never did. */
  resumedAfterMs?: number;
}

/** What one cursor got from the event feed. */
export interface FeedReading {
  /** In the order read. */
  ids: string[];
  refusedCursors: string[];
}

export interface ClusterFacts {
  failovers: Failover[];
  /** Transactions that lost to one on another node while there were several writers. */
  conflicts: number;
  feeds: FeedReading[];
  /** For each node, by table. */
  checksums: Record<string, number>[];
}
