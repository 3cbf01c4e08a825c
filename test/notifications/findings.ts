import type { Books } from '../books/books.js';

/** A payment that Stripe's balance has two rows for. */
export async function chargeTwice(books: Books, amount = 5000) {
  const payment = await books.pay({ amount });
  books.stripe.books.adjust({
    amount,
    type: 'charge',
    reportingCategory: 'charge',
    source: payment.charge.id,
  });
  return payment;
}

/** Opens `count` more of the only exception, where a run would take too long to find as many. */
export async function copyException({ system }: Books, count: number) {
  const numbers = `JSON_TABLE(?, '$[*]' COLUMNS (n FOR ORDINALITY)) numbers`;
  const list = JSON.stringify(Array(count).fill(0));
  const same = `account, kind, cause, status, provisional, at_stake, currency, ours, theirs,
    opened_at, occurred_at`;
  await system.sql(
    `INSERT INTO exceptions (id, subject, ${same})
     SELECT CONCAT('exc_copy', n), n, ${same} FROM exceptions, ${numbers}`,
    [list],
  );
  await system.sql(
    `INSERT INTO exception_trail (id, exception_id, action, actor, created_at)
     SELECT CONCAT('act_copy', n), CONCAT('exc_copy', n), action, actor, created_at
     FROM exception_trail, ${numbers}`,
    [list],
  );
}
