import type { Schemas } from '#client';

export type Params = Record<string, string | number | undefined>;

export interface Page<Item> {
  data: Item[];
  has_more: boolean;
}

/** The server refused, or with a status of 0, did not answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly code?: Schemas['Problem']['code'],
  ) {
    super(message);
  }
}

const UNREACHABLE = 'The server did not answer. Check your connection and try again.';

export function queryString(params: Params): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== '');
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text}`;
}

export function urlOf(path: string, params: Params = {}): string {
  return `/reconciliation/${path}${queryString(params)}`;
}

export async function send<Answer>(url: string, request?: RequestInit): Promise<Answer> {
  const response = await fetch(url, request).catch(() => {
    throw new ApiError(0, UNREACHABLE);
  });
  return answerOf(response.status, response.headers.get('content-type'), await response.text());
}

export function post<Answer>(path: string, body: object = {}): Promise<Answer> {
  const headers = { 'content-type': 'application/json' };
  return send(urlOf(path), { method: 'POST', headers, body: JSON.stringify(body) });
}

/** Not with `fetch`, which cannot say how much has been sent. */
export async function upload<Answer>(
  url: string,
  file: File,
  onProgress: (share: number) => void,
  signal: AbortSignal,
): Promise<Answer> {
  signal.throwIfAborted();
  const request = new XMLHttpRequest();
  signal.addEventListener('abort', () => request.abort());
  await new Promise((resolve, reject) => {
    request.onload = resolve;
    request.onerror = () => reject(new ApiError(0, UNREACHABLE));
    request.onabort = () => reject(new ApiError(0, 'The upload was cancelled.'));
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.open('POST', url);
    request.setRequestHeader('content-type', 'text/csv');
    request.send(file);
  });
  return answerOf(request.status, request.getResponseHeader('content-type'), request.responseText);
}

function answerOf<Answer>(status: number, type: string | null, text: string): Answer {
  const body: unknown = type?.includes('json') ? JSON.parse(text) : null;
  if (status < 300) return body as Answer;
  const problem = body as Schemas['Problem'] | null;
  const detail = problem?.detail ?? `The server answered with status ${status}.`;
  throw new ApiError(status, detail, problem?.code);
}
