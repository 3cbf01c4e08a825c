import { randomUUID } from 'node:crypto';
import { request } from 'undici';

export interface Reply {
  status: number;
  headers: Record<string, any>;
  text: string;
  body: any;
  replayed: boolean;
}

export const CARD = { amount: 1999, currency: 'usd', payment_method: 'pm_card_visa' };

/** Calls the service as a client would, with nothing between the test and HTTP. */
export class Api {
  constructor(
    readonly url: string,
    readonly secret?: string,
  ) {}

  /** The same key against another replica. */
  at(url: string) {
    return new Api(url, this.secret);
  }

  /** Another key against the same replica. */
  as(secret: string | undefined) {
    return new Api(this.url, secret);
  }

  get(path: string) {
    return this.send('GET', path);
  }

  /** Under a fresh idempotency key unless one is given. A string body goes as it is. */
  post(path: string, body: unknown = {}, key: string | null = randomUUID()) {
    return this.send('POST', path, {
      body: typeof body === 'string' ? body : JSON.stringify(body),
      headers: { 'content-type': 'application/json', 'idempotency-key': key ?? undefined },
    });
  }

  pay(fields: object = {}, key?: string) {
    return this.post('/payments', { ...CARD, ...fields }, key);
  }

  async payment(id: string) {
    return (await this.get(`/payments/${id}`)).body;
  }

  async send(
    method: string,
    path: string,
    options: {
      body?: string | Buffer;
      headers?: Record<string, string | string[] | undefined>;
      signal?: AbortSignal;
    } = {},
  ): Promise<Reply> {
    const authorization = this.secret && `Bearer ${this.secret}`;
    const response = await request(this.url + path, {
      ...options,
      method,
      headers: { authorization, ...options.headers },
    });
    const { statusCode: status, headers } = response;
    const text = await response.body.text();
    const body = String(headers['content-type']).includes('json') ? JSON.parse(text) : undefined;
    return { status, headers, text, body, replayed: headers['idempotent-replayed'] === 'true' };
  }
}
