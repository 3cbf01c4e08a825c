import { expect, test } from 'vitest';
import { DAY, startBooks } from './books.js';

test('runs are listed a page at a time, newest first, and those of one moment by id', async () => {
  const books = await startBooks();
  const ids: string[] = [];
  for (let count = 0; count < 5; count++) ids.push((await books.run()).id);
  await books.system.sql("UPDATE statement_runs SET started_at = '2026-03-10 12:00:00.250'");
  await books.system.sql(
    `UPDATE statement_runs SET started_at = '2026-03-10 12:00:00.251' WHERE id = '${ids[0]}'`,
  );

  const listed: string[] = [];
  for (let cursor = ''; ; cursor = `&starting_after=${listed.at(-1)}`) {
    const { data, has_more } = await books.get(`runs?day=${DAY}&limit=2${cursor}`);
    listed.push(...data.map(({ id }: any) => id));
    if (!has_more) break;
  }

  expect(listed).toEqual([ids[0], ...ids.slice(1).sort().reverse()]);
  expect((await books.get(`runs?day=${DAY}&source=file`)).data).toEqual([]);
  expect((await books.finance.get('/reconciliation/runs?starting_after=run_1')).status).toBe(400);
});
