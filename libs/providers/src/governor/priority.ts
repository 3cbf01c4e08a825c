/**
 * `charge`: for a pending payment inside its charge window. `request`: anything else that someone
 * is waiting for. `background`: the rest.
 */
export type Lane = 'charge' | 'request' | 'background';

/** Where a call stands when there are more than the account's rate limit allows. */
export interface Priority {
  lane: Lane;
  /** The lowest goes first in its lane. By default, the time at which the call is made. */
  place?: number;
  /** Epoch milliseconds. With no turn by then, the call is not made. */
  giveUpAtMs?: number;
  /** While Stripe is failing, retries keep to the background pace. */
  isRetry?: boolean;
}

export const REQUEST: Priority = { lane: 'request' };
export const BACKGROUND: Priority = { lane: 'background' };
