/** One balance transaction of a dispute, in the settlement currency. */
export interface DisputeEntry {
  id: string;
  /** Below zero for a withdrawal. Zero for a row that holds only a fee. */
  amount: number;
  currency: string;
  createdAt: Date;
}

export interface ProviderDispute {
  id: string;
  providerPaymentId: string | null;
  status: string;
  reason: string;
  amount: number;
  currency: string;
  /** Oldest first. An inquiry has none. */
  entries: DisputeEntry[];
  /** The deadline for evidence. Null if the bank allows no response. */
  dueBy: Date | null;
  createdAt: Date;
}
