import { visit } from 'jsonc-parser';
import { CodedError } from '#core';

// Far above any request's, and far below what would overflow the visitor's stack.
const MAX_DEPTH = 32;
const MAX_SHOWN_LENGTH = 100;

/** Refuses duplicate keys: `JSON.parse` keeps the last, but a gateway may have checked the first. */
export function repeatedMemberIn(json: string): Error | null {
  try {
    visitMembers(json);
    return null;
  } catch (refusal) {
    return refusal as Error;
  }
}

function visitMembers(json: string): void {
  const open: Set<string>[] = [];
  const enter = (): void => {
    if (open.push(new Set()) <= MAX_DEPTH) return;
    throw new CodedError('invalid_request', 'The body is nested too deeply');
  };
  const leave = (): void => void open.pop();
  visit(json, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty(name, _offset, _length, _line, _column, pathOf) {
      const names = open.at(-1);
      if (!names?.has(name)) return void names?.add(name);
      const path = [...pathOf(), name].join('.').slice(0, MAX_SHOWN_LENGTH).toWellFormed();
      throw new CodedError('invalid_request', `The body has ${path} more than once`);
    },
  });
}

export function undecodableQueryIn(url: string): Error | undefined {
  if (isDecodable(url)) return undefined;
  return new CodedError('invalid_request', 'The URL is not percent-encoded UTF-8');
}

// Node reads bare bytes as Latin-1. Fastify leaves what it cannot decode as it is, so that `%E9`
// would mean the same as `%25E9`.
function isDecodable(url: string): boolean {
  if (/\P{ASCII}/u.test(url)) return false;
  try {
    if (url.includes('%')) decodeURIComponent(url);
    return true;
  } catch {
    return false;
  }
}
