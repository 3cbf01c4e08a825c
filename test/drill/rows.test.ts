import { expect, onTestFinished, test } from 'vitest';
import { Rows } from '../../libs/sandbox/src/drill/system/rows.js';
import { createTestDatabase, failFirstInsert, queryOnce } from '../support/database.js';

test("the drill's own write is sent again after a deadlock", async () => {
  const { url, drop } = await createTestDatabase();
  onTestFinished(drop);
  await queryOnce(url, 'CREATE TABLE notes (id INT)');
  await failFirstInsert(url, 'notes', 1213);

  await Rows.using(url, (rows) => rows.update('INSERT INTO notes VALUES (?)', [7]));

  expect(await queryOnce(url, 'SELECT id FROM notes')).toEqual([{ id: 7 }]);
  expect(await queryOnce(url, 'SELECT n FROM tries')).toHaveLength(2);
});
