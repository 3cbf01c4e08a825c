import type { Failure } from './failure.js';
import type { Outcome } from './outcome.js';
import type { ProviderDispute } from './provider-dispute.js';

export interface Shipping {
  name: string;
  address: Partial<
    Record<'line1' | 'line2' | 'city' | 'state' | 'postal_code' | 'country', string>
  >;
  carrier?: string;
  phone?: string;
  tracking_number?: string;
}

/** A payment as its client asked for it, with defaults left out. */
export interface PaymentParams {
  amount: number;
  currency: string;
  reference?: string;
  payment_method?: string;
  confirmation_token?: string;
  capture_method?: 'manual';
  customer?: string;
  off_session?: true;
  setup_future_usage?: 'on_session' | 'off_session';
  allowed_payment_method_types?: string[];
  description?: string;
  receipt_email?: string;
  shipping?: Shipping;
  statement_descriptor_suffix?: string;
  metadata?: Record<string, string>;
  return_url?: string;
}

/** Whether the service confirms the intent, as opposed to the shopper's browser. */
export function isConfirmedByServer(terms: PaymentParams): boolean {
  return (terms.payment_method ?? terms.confirmation_token) !== undefined;
}

/** Our marks on a provider object. They let a restored database take the object back. */
export interface ProviderMetadata {
  deployment: string;
  tenant: string;
  payment: string;
  refund?: string;
  reference?: string;
  /** The operation's identity, hashed. */
  key: string;
}

export const TAG_PREFIX = 'payonce_';

/** What the shopper's browser needs. Both parts hold the client secret: never store or log them. */
export interface ClientAction {
  clientSecret: string | null;
  nextAction: object | null;
}

export interface ProviderPayment {
  id: string;
  status:
    | 'requires_payment_method'
    | 'requires_action'
    | 'processing'
    | 'requires_capture'
    | 'succeeded'
    | 'canceled';
  /** Anyone with a secret key can change these two while the intent is open. */
  amount: number;
  currency: string;
  amountReceived: number;
  chargeId: string | null;
  paymentMethod: string | null;
  /** Why the last attempt failed. Null if there was none, which is not a decline. */
  lastFailure: Failure | null;
  /** The provider cancelled it by itself, as it does when a hold runs out. */
  expired: boolean;
  /** When a voucher or microdeposits run out, or when `processing` has taken far too long. */
  deadline: Date | null;
  clientAction: ClientAction;
}

/** An intent with all that is needed to rebuild its payment. */
export interface ListedPayment extends Omit<ProviderPayment, 'status'> {
  /** Null for one that we do not know. */
  status: ProviderPayment['status'] | null;
  terms: PaymentParams;
  tags: ProviderMetadata | null;
  createdAt: Date;
}

export type RefundReason = 'duplicate' | 'fraudulent' | 'requested_by_customer';

export interface RefundOrder {
  intentId: string;
  amount: number;
  reason: string | null;
  tags: ProviderMetadata;
}

export interface ProviderRefund {
  id: string;
  intentId: string | null;
  /** `pending` stands for a status that we do not know, which `rawStatus` names. */
  status: 'pending' | 'processing' | 'succeeded' | 'failed';
  rawStatus: string | null;
  amount: number;
  currency: string | null;
  reason: string | null;
  failure: Failure | null;
  tags: ProviderMetadata | null;
  createdAt: Date;
}

/** A hint that an object changed. The object itself is always read again. */
export interface ProviderEvent {
  id: string;
  subject: 'intent' | 'refund' | 'dispute';
  objectId: string;
  intentId: string;
  /** The object's status in the event, which may be stale. */
  hintedStatus: string | null;
  livemode: boolean;
  createdAt: Date;
}

export interface Listing<Item> {
  items: Item[];
  /** Pass as `cursor` for the next, older page. Null on the last. */
  next: string | null;
}

export interface SendOptions {
  key: string;
  /** Checked last, after any wait for a turn: past this time the call is not made. */
  notAfter?: Date;
}

/** One provider account. Each method is one HTTP attempt with a deadline, repeated only after a 429. */
export interface Connector {
  /** Moves no money. */
  createIntent(
    terms: PaymentParams,
    tags: ProviderMetadata,
    send: SendOptions,
  ): Promise<Outcome<ProviderPayment>>;
  confirmIntent(
    id: string,
    terms: PaymentParams,
    send: SendOptions,
  ): Promise<Outcome<ProviderPayment>>;
  captureIntent(id: string, amount: number, send: SendOptions): Promise<Outcome<ProviderPayment>>;
  cancelIntent(id: string, send: SendOptions): Promise<Outcome<ProviderPayment>>;
  /** `withCharge` learns the method, and so how long `processing` may take. */
  readIntent(id: string, options?: { withCharge: boolean }): Promise<Outcome<ProviderPayment>>;
  /** How many charges the intent has had declined, up to a page of them. */
  countDeclines(intentId: string): Promise<Outcome<number>>;
  createRefund(order: RefundOrder, send: SendOptions): Promise<Outcome<ProviderRefund>>;
  /** Whether a refund only stands for the part of a hold that was not captured. */
  isCaptureReversal(refundId: string): Promise<Outcome<boolean>>;
  readDispute(id: string): Promise<Outcome<ProviderDispute>>;
  listPayments(since: Date, cursor?: string): Promise<Outcome<Listing<ListedPayment>>>;
  listRefunds(
    filter: { intentId: string } | { since: Date },
    cursor?: string,
  ): Promise<Outcome<Listing<ProviderRefund>>>;
  listDisputes(since: Date, cursor?: string): Promise<Outcome<Listing<ProviderDispute>>>;
  listEvents(since: Date, cursor?: string): Promise<Outcome<Listing<ProviderEvent>>>;
}
