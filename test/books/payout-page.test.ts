import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS } from '#core';
import { type Books, DAY, startBooks } from './books.js';

const HEADER =
  'Type,ID,Created,Description,Amount,Currency,Converted Amount,Fees,Net,Converted Currency,Details';

function payOut(books: Books) {
  books.system.advance(3 * DAY_MS);
  const { id } = books.stripe.payouts.automatic({});
  return books.stripe.books.download({ layout: 'payout_page', payout: id });
}

const storedRows = async (books: Books) =>
  (await books.system.sql('SELECT id FROM statement_rows')).length;

test("a payout's page matches line by line, and a repeat adds nothing", async () => {
  const books = await startBooks();
  const [refunded, disputed] = [await books.pay(), await books.pay({ currency: 'eur' })];
  await books.refund(refunded, 300);
  await books.refund(refunded, 300);
  books.stripe.disputes.open({ intent: disputed.provider_id });
  await books.hearFromStripe();
  books.stripe.charges.create({ amount: 50000 });
  books.stripe.books.adjust({ amount: -200, type: 'stripe_fee', reportingCategory: 'fee' });
  const csv = payOut(books);
  const whole = {
    file: { layout: 'payout_page' },
    ...{ provider_rows: 7, matched: 5, external: 1, classified: 1, unmatched: 0 },
    totals: [{ net: books.stripe.payouts.list()[0]!.amount }],
  };

  expect(await books.upload(csv, 'timezone=UTC')).toMatchObject(whole);
  expect(await books.upload(csv + csv, 'timezone=Asia/Tokyo')).toMatchObject(whole);
  expect(await storedRows(books)).toBe(7);

  await books.upload(books.stripe.books.download({ layout: 'payments' }));
  expect(await books.run()).toMatchObject({ status: 'clean', matched: 5 });
  expect(await books.system.sql('SELECT id FROM exceptions')).toEqual([]);
});

test('it is not held to what another payout pays, and stands in for no row', async () => {
  const books = await startBooks();
  const payments = [];
  for (let n = 0; n < 3; n++) {
    payments.push(await books.pay());
    books.system.advance(HOUR_MS);
  }
  const [first, second] = payments;
  const csv = payOut(books).replace(new RegExp(`.*${second.charge.id}.*\n`), '');

  expect(await books.upload(csv, 'timezone=UTC')).toMatchObject({ matched: 2, unmatched: 0 });
  expect(await books.exceptions()).toEqual([]);
  books.stripe.books.erase({ id: first.row });
  expect((await books.run()).differences).toMatchObject({ missing_at_stripe: 1 });
});

test('a line more than we have refunds or chargebacks for is an exception', async () => {
  const books = await startBooks();
  const payment = await books.pay({ amount: 90000 });
  await books.refund(payment, 300);
  books.stripe.disputes.open({ intent: payment.provider_id, amount: 4000 });
  await books.hearFromStripe();
  const csv = payOut(books).replace(/^(Refund|Adjustment),.*\n/gm, '$&$&');

  expect(await books.upload(csv, 'timezone=UTC')).toMatchObject({ matched: 3, unmatched: 2 });
});

test('it needs its time zone, and its sums must add up', async () => {
  const books = await startBooks();
  const csv = `${HEADER}\nCharge,ch_1,${DAY} 09:00,,25.00,usd,25.00,1.03,23.97,usd,\n`;

  expect((await books.send(csv)).body.detail).toContain('Give the time zone');
  expect((await books.send(csv.replace('23.97', '23.79'), 'timezone=UTC')).body).toMatchObject({
    code: 'file_refused',
    column: 'Net',
  });
});
