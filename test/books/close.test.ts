import { expect, test } from 'vitest';
import { DAY } from './books.js';
import { close, endedMarch } from './closing.js';

const CHANGED = { status: 409, body: { code: 'changed_since_seen' } };

test('a close freezes only the figures that were seen', async () => {
  const books = await endedMarch();
  const seen = await books.get('periods/2026-03');
  const fee = { type: 'stripe_fee', reportingCategory: 'fee', at: '2026-03-20T00:00:00Z' };
  books.stripe.books.adjust({ amount: -500, ...fee });
  await books.run('2026-03-20');

  expect(await close(books, '2026-03', { sha256: seen.sha256 })).toMatchObject(CHANGED);

  const now = await books.get('periods/2026-03');
  expect(now).toMatchObject({ status: 'open', chain_sha256: null, balances: [{ closing: 9180 }] });
  const { body: closed } = await close(books, '2026-03', { sha256: now.sha256 });
  expect(closed).toMatchObject({ status: 'closed', sha256: now.sha256, balances: now.balances });
  expect(await close(books, '2026-03', { sha256: seen.sha256 })).toMatchObject(CHANGED);
  expect((await close(books, '2026-03', { sha256: now.sha256 })).body).toEqual(closed);
  expect((await close(books, '2026-03', { sha256: 'abc' })).status).toBe(400);
});

test('a second close is answered only if it asks for what was frozen', async () => {
  const books = await endedMarch(({ stripe }) =>
    stripe.books.adjust({ amount: 700, at: '2026-01-05T10:00:00Z' }),
  );
  const { sha256 } = await books.get('periods/2026-03');
  const first = { sha256, opening_balances: { usd: 700 } };
  const { body: closed } = await close(books, '2026-03', first);
  expect(closed.balances).toMatchObject([{ opening: 700 }]);

  const repeats = [
    {},
    first,
    { sha256: closed.sha256 },
    { opening_balances: { usd: 700, eur: 0 } },
  ];
  for (const body of repeats) expect((await close(books, '2026-03', body)).body).toEqual(closed);
  for (const body of [
    { opening_balances: { usd: 701 } },
    { opening_balances: { usd: 700, eur: 1 } },
    { opening_balances: {} },
    { sha256: '0'.repeat(64) },
  ]) {
    expect(await close(books, '2026-03', body)).toMatchObject(CHANGED);
  }
});

test('a close lists the open exceptions up to its end, and freezes the list', async () => {
  const books = await endedMarch(async ({ stripe, system }) => {
    const { body } = await system.api.pay({ amount: 3400 });
    stripe.books.erase({ id: system.chargesOf(body.id)[0]!.balance_transaction as string });
  });
  const [{ id }] = await books.exceptions('kind=missing_at_stripe');
  await books.system.sql(
    `INSERT INTO exceptions (id, account, subject, kind, cause, status, provisional, at_stake,
       currency, opened_at, occurred_at) VALUES ?`,
    [
      [
        ['exc_earlier', 'default', 'open', '2026-01-05'],
        ['exc_later', 'default', 'open', '2026-04-01'],
        ['exc_accepted', 'default', 'accepted', DAY],
        ['exc_elsewhere', 'eu', 'open', DAY],
      ].map(([name, account, status, at]) => [
        ...[name, account, name, 'amount', 'other_amount', status, false, 5, 'eur', at, at],
      ]),
    ],
  );
  const seen = await books.get('periods/2026-03');

  const { body: march } = await close(books, '2026-03', { sha256: seen.sha256 });

  expect(march.open_exceptions).toEqual({
    totals: [
      { kind: 'amount', currency: 'eur', count: 1, at_stake: 5 },
      { kind: 'missing_at_stripe', currency: 'usd', count: 1, at_stake: 3400 },
    ],
    data: [
      { id, kind: 'missing_at_stripe', at_stake: 3400, currency: 'usd', day: DAY },
      { id: 'exc_earlier', kind: 'amount', at_stake: 5, currency: 'eur', day: '2026-01-05' },
    ],
    has_more: false,
  });
  await books.system.sql("UPDATE exceptions SET status = 'accepted'");
  expect(await books.get('periods/2026-03')).toEqual({
    ...march,
    verdict: expect.objectContaining({ status: 'clean' }),
  });
});

test('the list holds the largest 500, and the totals and the hash cover them all', async () => {
  const books = await endedMarch();
  const seen = await books.get('periods/2026-03');
  const many = Array.from({ length: 502 }, (_, n) => [
    ...[`exc_${n}`, 'default', `${n}`, 'amount', 'other_amount', 'open', false, n, 'usd', DAY, DAY],
  ]);
  await books.system.sql(
    `INSERT INTO exceptions (id, account, subject, kind, cause, status, provisional, at_stake,
       currency, opened_at, occurred_at) VALUES ?`,
    [many],
  );

  expect(await close(books, '2026-03', { sha256: seen.sha256 })).toMatchObject(CHANGED);

  const { totals, data, has_more } = (await close(books, '2026-03')).body.open_exceptions;
  expect(totals).toMatchObject([{ count: 502, at_stake: (501 * 502) / 2 }]);
  expect([data.length, data[0].at_stake, has_more]).toEqual([500, 501, true]);
});
