import { expect, test } from 'vitest';
import { DAY, startBooks } from './books.js';

const HEADER = 'id,Created date (UTC),Amount,Amount Refunded,Currency,Fee,Status';

test('attempts that have no id are passed over, and a paid charge needs one', async () => {
  const books = await startBooks();
  const csv = [
    HEADER,
    `,${DAY} 08:00:00,12.00,,usd,,requires_payment_method`,
    `ch_1,${DAY} 09:00:00,"2,000.00",0.00,usd,58.30,Paid`,
    `,${DAY} 10:00:00,34.00,,usd,,canceled`,
  ].join('\n');

  expect(await books.upload(csv)).toMatchObject({
    provider_rows: 1,
    totals: [{ gross: 200000 }],
    notes: expect.arrayContaining([expect.stringContaining('not in the totals: 2')]),
  });
  expect((await books.send(csv.replace('ch_1', ''))).body).toMatchObject({ row: 3, column: 'id' });
});

test('a failed attempt is neither listed nor exported as a charge', async () => {
  const books = await startBooks();
  const paid = [];
  for (let n = 0; n < 2; n++) {
    await books.system.api.pay({ payment_method: 'pm_card_chargeDeclined' });
    paid.unshift((await books.pay()).charge.id);
  }

  const run = await books.upload(books.stripe.books.download({ layout: 'payments' }));

  expect(run.provider_rows).toBe(2);
  const first = await books.get(`runs/${run.id}/rows?limit=1`);
  const second = await books.get(`runs/${run.id}/rows?limit=1&starting_after=${first.data[0].id}`);
  expect([first, second]).toMatchObject([
    { data: [{ transaction_id: paid[0] }], has_more: true },
    { data: [{ transaction_id: paid[1] }], has_more: false },
  ]);
  expect((await books.get(`exports?run_id=${run.id}`)).trim().split('\n')).toHaveLength(3);
});

test('a charge that we count and the file calls failed is still raised', async () => {
  const books = await startBooks();
  await books.pay();
  const csv = books.stripe.books.download({ layout: 'payments' }).replace('Paid', 'Failed');

  expect((await books.upload(csv)).differences).toEqual({ status: 1 });
});
