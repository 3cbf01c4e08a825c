import { expect, test, vi } from 'vitest';
import { RunQueries } from '#books';
import { Bookkeeper } from '../../libs/books/src/bookkeeping/bookkeeper.js';
import { BATCH_ROWS } from '../../libs/books/src/files/statement-file.js';
import { type Books, DAY, startBooks } from './books.js';

const HEADER =
  'balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id';

/** The second batch repeats a row of the first, and has a second row for the first's payment. */
async function twoBatches(books: Books) {
  const { charge } = await books.pay({ amount: 1000, reference: '=order' });
  const line = (id: string, source: string) => `${id},${DAY} 12:00:00,usd,10,1,9,charge,${source}`;
  const others = Array.from({ length: BATCH_ROWS - 1 }, (_, n) => line(`txn_x${n}`, `ch_x${n}`));
  return [HEADER, line('txn_a', charge.id), ...others, others[0], line('txn_b', charge.id)].join(
    '\n',
  );
}

/** Runs `then` in place of the first batch's commit, once the second has read the books. */
function holdFirstCommit(books: Books, then: (commit: () => Promise<void>) => Promise<void>) {
  const bookkeeper = books.system.get(Bookkeeper);
  const [record, ofPayments] = [
    bookkeeper.record.bind(bookkeeper),
    bookkeeper.ofPayments.bind(bookkeeper),
  ];
  const secondHasRead = new Promise<void>((resolve) => {
    vi.spyOn(bookkeeper, 'ofPayments')
      .mockImplementationOnce(ofPayments)
      .mockImplementationOnce((ids) => ofPayments(ids).finally(resolve));
  });
  vi.spyOn(bookkeeper, 'record').mockImplementationOnce(async (...call) => {
    await secondHasRead;
    await then(() => record(...call));
  });
}

test('a batch is matched against the rows of the one before, which are still being written', async () => {
  const books = await startBooks();
  const csv = await twoBatches(books);
  holdFirstCommit(books, (commit) => commit());

  const run = await books.upload(csv);

  expect(run).toMatchObject({ provider_rows: BATCH_ROWS + 1, matched: 1 });
  expect(run.differences).toEqual({ duplicate: 1 });
  expect(run.notes).toContainEqual(expect.stringContaining('more than once'));
  const { data } = await books.get(`runs/${run.id}/rows?result=difference`);
  expect(data).toMatchObject([{ id: String(BATCH_ROWS + 2), transaction_id: 'txn_b' }]);
  const [, first, ...rest] = (await books.get(`exports?run_id=${run.id}`)).trim().split('\r\n');
  expect(first).toMatch(/^,2026-03-10T12:00:00Z,txn_a,charge,usd,10.00,1.00,9.00,.*,'=order,/);
  expect(rest).toHaveLength(BATCH_ROWS);
});

test.each([
  ['keeps in mind only the rows that came twice', 2, ['txn_0', 'txn_1']],
  ['has each row once if too many came twice to list', 501, null],
])("a run's export %s", async (_, repeats, repeatedIds) => {
  const books = await startBooks();
  const lines = Array.from({ length: 502 }, (_, n) => `txn_${n},${DAY} 12:00:00,usd,1,0,1,charge,`);

  const run = await books.upload([HEADER, ...lines, ...lines.slice(0, repeats)].join('\n'));

  const { findings } = await books.system.get(RunQueries).withRows(run.id);
  expect(findings?.repeatedIds ?? null).toEqual(repeatedIds);
  const exported = await books.get(`exports?run_id=${run.id}`);
  expect(exported.match(/txn_\d+/g)).toEqual(lines.map((_, n) => `txn_${n}`));
});

test('a batch is not written if the one before was not', async () => {
  const books = await startBooks();
  const csv = await twoBatches(books);
  holdFirstCommit(books, () => Promise.reject(new Error('Lost')));

  const run = await books.upload(csv);

  expect(run.status).toBe('incomplete');
  expect(await books.system.sql('SELECT id FROM statement_rows')).toEqual([]);
});
