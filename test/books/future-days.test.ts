import { expect, test } from 'vitest';
import { DAY, startBooks } from './books.js';

test('a day that has not begun in the time zone of the run is refused by name', async () => {
  const books = await startBooks();
  const ask = (to: string, timezone?: string) => books.post('runs', { from: DAY, to, timezone });

  expect((await ask('2026-03-11')).body).toMatchObject({
    code: 'invalid_request',
    detail: '2026-03-11 has not begun in UTC. The last day that can be run is 2026-03-10.',
  });
  expect(await books.system.sql('SELECT id FROM statement_runs')).toEqual([]);
  await books.ended(await ask('2026-03-11', 'Pacific/Kiritimati'));
  await books.ended(await ask(DAY));
});
