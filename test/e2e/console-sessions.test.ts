import { describe, expect, test } from 'vitest';
import { Keys } from '#access';
import { HOUR_MS } from '#core';
import { Api } from '../support/api.js';
import { useSystem } from '../support/system.js';

const SESSION = '/reconciliation/session';
const system = useSystem({ role: 'api' });

async function signIn(role: 'finance' | 'auditor' = 'finance', headers = {}) {
  const key = await system.get(Keys).create({ role, name: 'Tester' });
  const reply = await system.api.as(key.secret).send('POST', SESSION, { headers });
  const setCookie = String(reply.headers['set-cookie']);
  const [cookie = ''] = setCookie.split(';');
  const send = (method: string, path: string, more = {}) =>
    new Api(system.service.url).send(method, path, { headers: { cookie, ...more } });
  return { key, reply, setCookie, cookie, send };
}

describe('a staff session', () => {
  test('stands in for the key, and neither secret is stored or logged', async () => {
    const { key, setCookie, cookie, send } = await signIn('auditor');

    expect(setCookie).toMatch(/; Max-Age=43200; Path=\/reconciliation; HttpOnly; SameSite=Strict$/);
    expect((await send('GET', SESSION)).body).toMatchObject({
      name: 'Tester',
      role: 'auditor',
      decimals: { jpy: 0, kwd: 3 },
    });
    const kept = JSON.stringify([await system.sql('SELECT * FROM staff_sessions'), system.logs]);
    expect(kept).toContain(key.id);
    expect(kept).not.toContain(cookie.split('=')[1]);
    expect(kept).not.toContain(key.secret);
  });

  test.each([{ origin: 'https://pay.example' }, { host: 'pay.example' }])(
    'is Secure away from plain loopback: %o',
    async (headers) => {
      expect((await signIn('finance', headers)).setCookie).toContain('; Secure');
    },
  );

  test('ends at sign-out, with its key, and after twelve hours', async () => {
    const [left, revoked, old] = [await signIn(), await signIn(), await signIn()];

    expect((await left.send('DELETE', SESSION)).headers['set-cookie']).toContain('Max-Age=0');
    await system.get(Keys).revoke(revoked.key.id);
    system.advance(11 * HOUR_MS);

    expect((await left.send('GET', SESSION)).status).toBe(401);
    expect((await revoked.send('GET', SESSION)).status).toBe(401);
    expect((await old.send('GET', SESSION)).status).toBe(200);
    expect((await old.send('POST', SESSION)).status).toBe(401);
    system.advance(HOUR_MS);
    expect((await old.send('GET', SESSION)).status).toBe(401);
  });

  test("opens none of a merchant's routes, and a merchant's key opens no session", async () => {
    expect((await (await signIn()).send('GET', '/payments')).status).toBe(401);
    expect((await system.api.send('POST', SESSION)).status).toBe(403);
  });

  test.each([
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ])('refuses a request from another origin: %o', async (headers) => {
    const { send } = await signIn();

    expect((await send('DELETE', SESSION, headers)).body.code).toBe('forbidden');
    expect((await send('GET', SESSION, { origin: system.service.url })).status).toBe(200);
  });
});

describe('the pages', () => {
  test.each(['/console', '/console/', '/console/payments/pay_1?account=eu'])(
    '%s is served under a strict policy',
    async (path) => {
      const { status, headers, text } = await system.api.as(undefined).get(path);

      expect(status).toBe(200);
      expect(text).toContain('<div id="root">');
      expect(headers['cache-control']).toBe('no-cache');
      expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
      expect(headers['content-security-policy']).not.toContain('unsafe');
    },
  );

  test('an asset is kept for good, and a missing one is not answered with the page', async () => {
    const [script = ''] =
      /\/console\/assets\/[\w-]+\.js/.exec((await system.api.get('/console')).text) ?? [];

    expect((await system.api.get(script)).headers['cache-control']).toContain('immutable');
    expect((await system.api.get('/console/assets/missing.js')).status).toBe(404);
  });
});
