import type { Fault } from '../faults/fault.rules.js';
import type { LimitReason } from '../faults/rate.limits.js';
import { ApiError, invalidRequest } from '../state/api.error.js';

export interface Answer {
  status: number;
  /** A string is an HTML page; anything else goes out as JSON. */
  body: unknown;
  headers?: Record<string, string>;
}

/** Turns a refusal into its answer. Any other error is a fault of the simulator, and is thrown. */
export function refusal(error: unknown): Answer {
  if (!(error instanceof ApiError)) throw error;
  return { status: error.status, body: { error: error.body } };
}

export const INVALID_KEY = refusal(
  invalidRequest('Invalid API Key provided. The simulator takes any sk_test_ key.', {}, 401),
);

export const SERVER_ERROR: Answer = {
  status: 500,
  body: { error: { type: 'api_error', message: 'An unknown error occurred' } },
  headers: { 'stripe-should-retry': 'false' },
};

const RATE_LIMITED = refusal(
  invalidRequest('Request rate limit exceeded.', { code: 'rate_limit' }, 429),
);

export function rateLimited(reason: LimitReason): Answer {
  return { ...RATE_LIMITED, headers: { 'stripe-rate-limited-reason': reason } };
}

const LOCK_TIMEOUT = refusal(
  invalidRequest(
    'This object cannot be accessed right now because another API request or Stripe process is currently accessing it.',
    { code: 'lock_timeout' },
    429,
  ),
);

/** A refusal with the fault's own code, and its own message if it has one. */
export function refusalBy(fault: Fault, message: string, status: number): Answer {
  return refusal(invalidRequest(fault.message ?? message, { code: fault.code }, status));
}

// The proxy's JSON has no `error` member, so the SDK takes it for a success.
const PROXY_503: Answer = { status: 503, body: { message: 'Service Unavailable' } };
const PROXY_502: Answer = {
  status: 502,
  body: '<html><body><h1>502 Bad Gateway</h1></body></html>',
};

const NETWORK_ANSWERS: Partial<Record<Fault['kind'], Answer>> = {
  rate_limit: rateLimited('global-rate'),
  lock_timeout: LOCK_TIMEOUT,
  unauthorized: INVALID_KEY,
  proxy_502: PROXY_502,
  proxy_502_after_work: PROXY_502,
  proxy_503: PROXY_503,
  proxy_503_after_work: PROXY_503,
};

/** What the caller gets from a fault on the way in or out. Null is a cut connection. */
export function networkAnswer(fault: Fault): Answer | null {
  return NETWORK_ANSWERS[fault.kind] ?? null;
}
