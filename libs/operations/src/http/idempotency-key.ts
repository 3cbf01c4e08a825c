import type { IncomingMessage } from 'node:http';
import { CodedError } from '#core';

const HEADER = 'idempotency-key';
const KEY = /^[\x20-\x7e]{1,255}$/;
// RFC 9651's String: quoted, with \" and \\ as its only escapes.
const QUOTED = /^"((?:[^"\\]|\\["\\])*)"$/;

/** A bare key and its quoted form are the same key. */
export function idempotencyKeyOf(request: IncomingMessage): string {
  const line = request.headers[HEADER];
  if (typeof line !== 'string') {
    const detail = 'Send an Idempotency-Key header, and the same one on every retry';
    throw new CodedError('idempotency_key_missing', detail);
  }
  const key = QUOTED.exec(line)?.[1]?.replace(/\\(.)/g, '$1') ?? line;
  // Node joins repeated headers with a comma, which a key may hold too.
  const isRepeated = line.includes(',') && request.headersDistinct[HEADER]?.length !== 1;
  if (isRepeated || !KEY.test(key)) {
    const detail = 'Idempotency-Key must appear once and be 1 to 255 printable ASCII characters';
    throw new CodedError('idempotency_key_invalid', detail);
  }
  return key;
}
