import type { Failure } from '../connector/failure.js';

const SECRETS = /\b(?:[sr]k_(?:test|live)_|whsec_|\w+_secret_)[\w*]+/g;
const MAX_MESSAGE_LENGTH = 400;

/** Stripe's messages can quote a key or a client secret. */
export function scrub(message: string): string {
  return message.replace(SECRETS, '[redacted]').slice(0, MAX_MESSAGE_LENGTH).toWellFormed();
}

export function toFailure(error: {
  type: string;
  code?: string;
  decline_code?: string;
  message?: string;
}): Failure {
  return {
    type: error.type,
    code: error.code ?? error.type,
    decline_code: error.decline_code || null,
    message: scrub(error.message ?? 'Stripe gave no reason'),
  };
}
