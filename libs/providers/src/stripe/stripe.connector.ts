import type Stripe from 'stripe';
import { type Log, messageOf } from '#core';
import type { Outcome } from '../connector/outcome.js';
import {
  type ProviderPayment,
  type ListedPayment,
  type Listing,
  type ProviderEvent,
  type Connector,
  type PaymentParams,
  type ProviderRefund,
  type RefundOrder,
  type SendOptions,
  type ProviderMetadata,
} from '../connector/objects.js';
import type { ProviderDispute } from '../connector/provider-dispute.js';
import type { CallStripe } from './stripe-connection.js';
import { toDispute } from './stripe-disputes.js';
import { EVENT_TYPES, toEvent } from './stripe-events.js';
import {
  isCaptureReversal,
  PAGE_SIZE,
  toIntent,
  toListedIntent,
  toListing,
  toRefund,
  toSeconds,
} from './stripe-objects.js';
import { confirmParameters, createParameters, refundParameters } from './stripe-parameters.js';

type IntentRequest = (
  intents: Stripe['v1']['paymentIntents'],
) => Promise<Stripe.Response<Stripe.PaymentIntent>>;

export class StripeConnector implements Connector {
  constructor(
    private readonly call: CallStripe,
    private readonly log: Log,
  ) {}

  createIntent(
    terms: PaymentParams,
    tags: ProviderMetadata,
    send: SendOptions,
  ): Promise<Outcome<ProviderPayment>> {
    return this.intentCall('create', undefined, send, (intents) =>
      intents.create(createParameters(terms, tags), { idempotencyKey: send.key }),
    );
  }

  confirmIntent(
    id: string,
    terms: PaymentParams,
    send: SendOptions,
  ): Promise<Outcome<ProviderPayment>> {
    return this.intentCall('confirm', id, send, (intents) =>
      intents.confirm(id, confirmParameters(terms), { idempotencyKey: send.key }),
    );
  }

  captureIntent(id: string, amount: number, send: SendOptions): Promise<Outcome<ProviderPayment>> {
    return this.intentCall('capture', id, send, (intents) =>
      intents.capture(id, { amount_to_capture: amount }, { idempotencyKey: send.key }),
    );
  }

  cancelIntent(id: string, send: SendOptions): Promise<Outcome<ProviderPayment>> {
    return this.intentCall('cancel', id, send, (intents) =>
      intents.cancel(id, {}, { idempotencyKey: send.key }),
    );
  }

  readIntent(id: string, { withCharge = false } = {}): Promise<Outcome<ProviderPayment>> {
    const parameters = withCharge ? { expand: ['latest_charge'] } : undefined;
    return this.intentCall('read', id, undefined, (intents) => intents.retrieve(id, parameters));
  }

  countDeclines(intentId: string): Promise<Outcome<number>> {
    return this.call({
      name: 'list_charges',
      object: 'list',
      send: (api) => api.charges.list({ payment_intent: intentId, limit: PAGE_SIZE }),
      convert: ({ data }) => data.filter(({ status }) => status === 'failed').length,
    });
  }

  createRefund(order: RefundOrder, send: SendOptions): Promise<Outcome<ProviderRefund>> {
    return this.call({
      name: 'refund',
      object: 'refund',
      send: (api) => api.refunds.create(refundParameters(order), { idempotencyKey: send.key }),
      convert: (refund) => {
        const made = toRefund(refund);
        if (made.intentId !== order.intentId)
          throw new Error("the reply is another intent's refund");
        return made;
      },
      notAfter: send.notAfter,
    });
  }

  isCaptureReversal(refundId: string): Promise<Outcome<boolean>> {
    return this.call({
      name: 'read_refund',
      object: 'refund',
      send: (api) => api.refunds.retrieve(refundId, { expand: ['balance_transaction'] }),
      convert: isCaptureReversal,
    });
  }

  readDispute(id: string): Promise<Outcome<ProviderDispute>> {
    return this.call({
      name: 'read_dispute',
      object: 'dispute',
      send: (api) => api.disputes.retrieve(id),
      convert: toDispute,
    });
  }

  listPayments(since: Date, cursor?: string): Promise<Outcome<Listing<ListedPayment>>> {
    return this.listCall(
      'list_intents',
      (api) => api.paymentIntents.list({ ...createdSince(since), ...page(cursor) }),
      toListedIntent,
    );
  }

  listRefunds(
    filter: { intentId: string } | { since: Date },
    cursor?: string,
  ): Promise<Outcome<Listing<ProviderRefund>>> {
    const which =
      'since' in filter ? createdSince(filter.since) : { payment_intent: filter.intentId };
    return this.listCall(
      'list_refunds',
      (api) => api.refunds.list({ ...which, ...page(cursor) }),
      toRefund,
    );
  }

  listDisputes(since: Date, cursor?: string): Promise<Outcome<Listing<ProviderDispute>>> {
    return this.listCall(
      'list_disputes',
      (api) => api.disputes.list({ ...createdSince(since), ...page(cursor) }),
      toDispute,
    );
  }

  listEvents(since: Date, cursor?: string): Promise<Outcome<Listing<ProviderEvent>>> {
    return this.listCall(
      'list_events',
      (api) => api.events.list({ types: EVENT_TYPES, ...createdSince(since), ...page(cursor) }),
      toEvent,
    );
  }

  private intentCall(
    name: string,
    expectedId: string | undefined,
    options: SendOptions | undefined,
    request: IntentRequest,
  ): Promise<Outcome<ProviderPayment>> {
    return this.call({
      name,
      object: 'payment_intent',
      send: (api) => request(api.paymentIntents),
      convert: (intent) => {
        if (expectedId && intent.id !== expectedId) throw new Error('the reply is another intent');
        return toIntent(intent);
      },
      notAfter: options?.notAfter,
    });
  }

  /** An object that cannot be read is named in the log and left out, so that it blocks no other. */
  private listCall<Body extends { id: string }, Item>(
    name: string,
    send: (api: Stripe['v1']) => Promise<Stripe.Response<Stripe.ApiList<Body>>>,
    convert: (body: Body) => Item | undefined,
  ): Promise<Outcome<Listing<Item>>> {
    const convertOrSkip = (body: Body): Item | undefined => {
      try {
        return convert(body);
      } catch (error) {
        const fields = { call: name, stripe_id: body.id, detail: messageOf(error) };
        this.log.error(fields, "one of Stripe's objects was set aside");
        return undefined;
      }
    };
    return this.call({
      name,
      object: 'list',
      send,
      convert: (list) => toListing(list, convertOrSkip),
    });
  }
}

function createdSince(since: Date): { created: Stripe.RangeQueryParam } {
  return { created: { gte: toSeconds(since) } };
}

function page(cursor: string | undefined): Stripe.PaginationParams {
  return { limit: PAGE_SIZE, starting_after: cursor };
}
