import { CodedError } from '#core';

const KEY = /^[\x20-\x7e]{1,255}$/;
// RFC 9651's String: quoted, with \" and \\ as its only escapes.
const QUOTED = /^"((?:[^"\\]|\\["\\])*)"$/;

/** Reads the `Idempotency-Key` header lines. A bare key and its quoted form are the same key. */
export function parseIdempotencyKey(lines: string[] = []): string {
  const [line] = lines;
  if (line === undefined) {
    const detail = 'Send an Idempotency-Key header, and the same one on every retry';
    throw new CodedError('idempotency_key_missing', detail);
  }
  const key = QUOTED.exec(line)?.[1]?.replace(/\\(.)/g, '$1') ?? line;
  if (lines.length > 1 || !KEY.test(key)) {
    const detail = 'Idempotency-Key must appear once and be 1 to 255 printable ASCII characters';
    throw new CodedError('idempotency_key_invalid', detail);
  }
  return key;
}
