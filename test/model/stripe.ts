/** A small Stripe. Each function gives every result that is possible, the ordinary one first. */
import { type Call, type Intent, PRICE, type Refund, type Reply } from './world.js';

export const ASSUMPTIONS = [
  'an intent succeeds at most once',
  'a cancelled intent cannot be confirmed',
  'cancelling an intent stops the work left by a 500',
  'a key is kept for 24 hours',
  'a request arrives within 12 hours or never',
  'a refused request has done nothing',
  'a wrong state is reported as one',
  'a replay is marked as one',
  'a read of an intent does not lag',
  'a list of refunds does not lag',
] as const;

export type Assumption = (typeof ASSUMPTIONS)[number];

export interface Rules {
  /** What a confirm can lead to. */
  confirms: ('paid' | 'declined' | 'requires_action' | 'processing')[];
  dropped?: Assumption;
}

interface Stored {
  hour: number;
  reply: Reply;
}

export interface Stripe {
  intents: Intent[];
  refunds: Refund[];
  keys: Record<string, Stored>;
  /** Requests that are still on their way, whose callers have given up. */
  delayed: { call: Call; hour: number }[];
  /** Work that was answered with a 500, and may be finished at any time. */
  leftovers: Call[];
}

export interface Served {
  stripe: Stripe;
  reply: Reply;
  fault?: string;
}

export const EMPTY: Stripe = { intents: [], refunds: [], keys: {}, delayed: [], leftovers: [] };

const UNPAID = 'requires_payment_method';
const KEY_HOURS = 24;
const DELAY_HOURS = 12;

const error = (status: number, type: string, code?: string): Reply => ({
  kind: 'error',
  status,
  type,
  code,
});
export const TIMEOUT: Reply = { kind: 'timeout' };
export const REFUSAL = error(400, 'invalid_request_error', 'refused');
const DECLINE = error(402, 'card_error', 'card_declined');
const WRONG_STATE = error(400, 'invalid_request_error', 'payment_intent_unexpected_state');
const RATE_LIMIT = error(429, 'invalid_request_error', 'rate_limit');
const SERVER_ERROR = error(500, 'api_error');

/** A request that arrives and is answered. */
export function serve(stripe: Stripe, call: Call, hour: number, rules: Rules): Served[] {
  const stored = call.key && stripe.keys[call.key];
  if (!stored) return work(stripe, call, rules).map((served) => store(served, call, hour));
  const replayed = rules.dropped !== 'a replay is marked as one';
  return [{ stripe, reply: { ...stored.reply, replayed } }];
}

/** Each way in which a call can go wrong. */
export function serveBadly(stripe: Stripe, call: Call, hour: number, rules: Rules): Served[] {
  const results: Served[] = [];
  const add = (fault: string, reply: Reply, after = stripe) =>
    results.push({ stripe: after, reply, fault });
  const addStored = (fault: string, reply: Reply, after = stripe) =>
    results.push(store({ stripe: after, reply, fault }, call, hour));

  add('the request is lost', TIMEOUT);
  if (call.name === 'read' && rules.dropped === 'a read of an intent does not lag') {
    const intent = stripe.intents.find(({ id }) => id === call.intent)!;
    const asCreated = { ...intent, status: UNPAID, declined: false, taken: [] };
    add('the read lags', { kind: 'intent', intent: asCreated });
  }
  if (call.name === 'list_refunds' && rules.dropped === 'a list of refunds does not lag') {
    add('the list lags', { kind: 'list', refunds: [] });
  }
  if (call.name === 'read' || call.name === 'list_refunds') return results;
  add('rate limit', RATE_LIMIT);
  add('refused, not stored', REFUSAL);
  add('the request is delayed', TIMEOUT, {
    ...stripe,
    delayed: [...stripe.delayed, { call, hour }],
  });
  if (call.key && stripe.keys[call.key]) return results;
  for (const done of serve(stripe, call, hour, rules)) {
    add('the reply is lost', TIMEOUT, done.stripe);
  }
  const works = work(stripe, call, rules);
  if (works[0]!.reply !== WRONG_STATE || rules.dropped === 'a wrong state is reported as one') {
    addStored('refused, stored', REFUSAL);
  }
  addStored('500 before the work', SERVER_ERROR);
  addStored('500, with the work left for later', SERVER_ERROR, {
    ...stripe,
    leftovers: [...stripe.leftovers, call],
  });
  for (const done of works) {
    addStored('500 after the work', SERVER_ERROR, done.stripe);
    if (rules.dropped === 'a refused request has done nothing') {
      addStored('refused after the work', REFUSAL, done.stripe);
    }
  }
  return results;
}

/** What can happen at Stripe with no worker's help. */
export function* happenings(
  stripe: Stripe,
  hour: number,
  rules: Rules,
): Generator<[string, Stripe]> {
  for (const [place, { call }] of stripe.delayed.entries()) {
    const rest = { ...stripe, delayed: stripe.delayed.toSpliced(place, 1) };
    for (const done of serve(rest, call, hour, rules)) {
      yield [`the delayed ${call.name} arrives: ${describe(done.reply)}`, done.stripe];
    }
  }
  for (const [place, call] of stripe.leftovers.entries()) {
    const rest = { ...stripe, leftovers: stripe.leftovers.toSpliced(place, 1) };
    const ignoresCancel = rules.dropped === 'cancelling an intent stops the work left by a 500';
    for (const done of work(rest, call, rules, ignoresCancel)) {
      yield [`Stripe finishes the ${call.name} of a 500: ${describe(done.reply)}`, done.stripe];
    }
  }
  const keptHours = rules.dropped === 'a key is kept for 24 hours' ? 0 : KEY_HOURS;
  const kept = Object.entries(stripe.keys).filter(([, stored]) => hour - stored.hour < keptHours);
  if (kept.length < Object.keys(stripe.keys).length) {
    yield ['Stripe forgets its old keys', { ...stripe, keys: Object.fromEntries(kept) }];
  }
  yield* bankAnswers(stripe);
  for (const intent of stripe.intents) {
    const { id, status } = intent;
    if (status === 'requires_action') {
      yield [`the shopper fails the challenge of ${id}`, put(stripe, declined(intent))];
    }
    // Only a shopper who was given the client secret can pay, which a challenge implies.
    const mayHaveSecret = intent.declined && rules.confirms.includes('requires_action');
    if (status === 'requires_action' || (status === 'requires_payment_method' && mayHaveSecret)) {
      yield [`the shopper pays ${id}`, put(stripe, paid(intent))];
    }
    if (status === 'requires_capture') {
      yield [`the hold on ${id} runs out`, put(stripe, { ...intent, status: 'canceled' })];
    }
  }
}

/** Stripe after a wait for what is sure to happen. No shopper returns, and no key need be forgotten. */
export function inTheEnd(stripe: Stripe): Stripe {
  const [answer] = bankAnswers(stripe);
  return answer ? answer[1] : stripe;
}

function* bankAnswers(stripe: Stripe): Generator<[string, Stripe]> {
  for (const intent of stripe.intents.filter(({ status }) => status === 'processing')) {
    yield [`the bank pays ${intent.id}`, put(stripe, paid(intent))];
    yield [`the bank refuses ${intent.id}`, put(stripe, declined(intent))];
  }
  for (const [place, refund] of stripe.refunds.entries()) {
    for (const status of refund.status === 'pending' ? (['succeeded', 'failed'] as const) : []) {
      const refunds = stripe.refunds.with(place, { ...refund, status });
      yield [`${refund.id} has ${status}`, { ...stripe, refunds }];
    }
  }
}

/** Stripe at a later hour, without the requests that can no longer arrive. */
export function later(stripe: Stripe, hour: number, rules: Rules): Stripe {
  if (rules.dropped === 'a request arrives within 12 hours or never') return stripe;
  return { ...stripe, delayed: stripe.delayed.filter((sent) => hour - sent.hour < DELAY_HOURS) };
}

export function describe(reply: Reply): string {
  const prefix = reply.replayed ? 'replayed ' : '';
  if (reply.kind === 'error') return `${prefix}${reply.status} ${reply.code ?? reply.type}`;
  if (reply.kind === 'intent') return `${prefix}${reply.intent.id} ${reply.intent.status}`;
  if (reply.kind === 'refund') return `${prefix}${reply.refund.id} ${reply.refund.status}`;
  if (reply.kind === 'list') return `[${reply.refunds.map(({ id, status }) => `${id} ${status}`)}]`;
  return reply.kind;
}

function work(stripe: Stripe, call: Call, rules: Rules, ignoresCancel = false): Served[] {
  const intent = stripe.intents.find(({ id }) => id === call.intent)!;
  const show = (shown: Intent): Served => ({ stripe, reply: { kind: 'intent', intent: shown } });
  const become = (next: Intent): Served => ({ ...show(next), stripe: put(stripe, next) });
  const wrongState = [{ stripe, reply: WRONG_STATE }];
  const isRevived = ignoresCancel && intent?.status === 'canceled';
  switch (call.name) {
    case 'create': {
      const id = `pi_${stripe.intents.length + 1}`;
      const made = { id, status: UNPAID, manual: call.manual!, declined: false, taken: [] };
      return [become(call.confirm ? paid(made) : made)];
    }
    case 'confirm': {
      const isOpen =
        intent.status === UNPAID ||
        isRevived ||
        (intent.status === 'succeeded' && rules.dropped === 'an intent succeeds at most once') ||
        (intent.status === 'canceled' &&
          rules.dropped === 'a cancelled intent cannot be confirmed');
      if (!isOpen) return wrongState;
      return rules.confirms.map((result) => {
        if (result === 'declined') return { ...become(declined(intent)), reply: DECLINE };
        return become(
          result === 'paid' ? paid(intent) : { ...intent, status: result, declined: false },
        );
      });
    }
    case 'capture':
      if (intent.status !== 'requires_capture' && !isRevived) return wrongState;
      return [become({ ...intent, status: 'succeeded', taken: [...intent.taken, call.amount!] })];
    case 'cancel':
      if (!intent.status.startsWith('requires_')) return wrongState;
      return [become({ ...intent, status: 'canceled' })];
    case 'read':
      return [show(intent)];
    case 'refund':
      return (['succeeded', 'pending'] as const).map((status) => {
        const id = `re_${stripe.refunds.length + 1}`;
        const refund = { id, intent: intent.id, status, amount: call.amount! };
        const refunds = [...stripe.refunds, refund];
        return { stripe: { ...stripe, refunds }, reply: { kind: 'refund', refund } };
      });
    case 'list_refunds':
      return [{ stripe, reply: { kind: 'list', refunds: stripe.refunds } }];
  }
}

function store(served: Served, { key }: Call, hour: number): Served {
  if (!key) return served;
  const { stripe, reply } = served;
  const keys = Object.entries({ ...stripe.keys, [key]: { hour, reply } });
  keys.sort(([left], [right]) => left.localeCompare(right));
  return { ...served, stripe: { ...stripe, keys: Object.fromEntries(keys) } };
}

function put(stripe: Stripe, intent: Intent): Stripe {
  const place = stripe.intents.findIndex(({ id }) => id === intent.id);
  const intents = place < 0 ? [...stripe.intents, intent] : stripe.intents.with(place, intent);
  return { ...stripe, intents };
}

function paid(intent: Intent): Intent {
  if (intent.manual) return { ...intent, status: 'requires_capture', declined: false };
  return { ...intent, status: 'succeeded', declined: false, taken: [...intent.taken, PRICE] };
}

function declined(intent: Intent): Intent {
  return { ...intent, status: UNPAID, declined: true };
}
