import { hash, randomBytes } from 'node:crypto';
import { v7 } from 'uuid';

/** A random id that sorts by time, so that inserts land at the end of an index. */
export function newId(prefix: string): string {
  return `${prefix}_${v7().replaceAll('-', '')}`;
}

export function newSecret(prefix: string): string {
  return `${prefix}_${randomBytes(32).toString('hex')}`;
}

/** SHA-256 in 43 URL-safe characters. */
export function digest(text: string): string {
  return hash('sha256', text, 'base64url');
}
