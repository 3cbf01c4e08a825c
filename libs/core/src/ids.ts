import { hash, randomBytes, randomUUID } from 'node:crypto';

const IDS_PER_MS = 0x400;
let lastTick = 0;

/**
 * An id that sorts by time, so that inserts land at the end of an index, and ends in 72 random bits.
 * `randomUUID` is the source because Node buffers its entropy, which UUIDv7 libraries do not.
 */
export function newId(prefix: string): string {
  lastTick = Math.max(lastTick + 1, Date.now() * IDS_PER_MS);
  const random = randomUUID();
  return `${prefix}_${lastTick.toString(16).padStart(14, '0')}${random.slice(0, 6)}${random.slice(24)}`;
}

export function newSecret(prefix: string): string {
  return `${prefix}_${randomBytes(32).toString('hex')}`;
}

/** SHA-256 in 43 URL-safe characters. */
export function digest(text: string): string {
  return hash('sha256', text, 'base64url');
}
