import { beforeAll, describe, expect, test } from 'vitest';
import { Database } from '#db';
import { Search1799020800080 } from '../../libs/db/src/migrations/search.migration.js';
import { Books, DAY } from '../books/books.js';
import { useSystem } from '../support/system.js';

const system = useSystem({ role: 'api' });
let books: Books;
let runId: string;
let paid: Awaited<ReturnType<Books['pay']>>;
let twice: { id: string };
let foreign: { id: string; payment_intent: unknown; balance_transaction: unknown };

beforeAll(async () => {
  books = new Books(system, await system.apiFor({ role: 'finance', name: 'Ada' }));
  books.goTo(`${DAY}T12:00:00Z`);
  paid = await books.pay({ reference: 'order-20260' });
  await books.refund(await books.pay({ reference: 'order-31337', description: 'Red boots' }), 500);
  twice = books.stripe.charges.create({ amount: paid.amount, metadata: paid.charge.metadata });
  foreign = books.stripe.charges.create({ amount: 777, withIntent: true });
  books.goTo('2026-03-11T12:00:00Z');
  runId = (await books.run()).id;
});

describe("a provider's id that only the books have", () => {
  const find = async (text: unknown) => (await books.get(`search?q=${text}`)).data;

  async function expectFound() {
    expect(await find(twice.id)).toMatchObject([{ type: 'payment', match: 'id', id: paid.id }]);
    for (const id of [foreign.id, foreign.payment_intent, foreign.balance_transaction]) {
      expect(await find(id)).toMatchObject([
        { type: 'row', id: foreign.balance_transaction, amount: 777, status: 'external' },
      ]);
    }
  }

  test("leads to the payment that was charged twice, or to another system's row", expectFound);

  test('shows support the payment, and not the row', async () => {
    const support = await system.apiFor({ role: 'support', name: 'Sam' });
    const hits = async (id: string) =>
      (await support.get(`/reconciliation/search?q=${id}`)).body.data;

    expect(await hits(twice.id)).toMatchObject([{ id: paid.id }]);
    expect(await hits(foreign.id)).toEqual([]);
    expect((await support.get('/reconciliation/payments')).body.data).toHaveLength(2);
  });

  test('is kept only for rows that our records do not name, by a run as by the migration', async () => {
    const stored = () => system.sql('SELECT * FROM statement_sources ORDER BY source_id, row_id');
    const byRun = await stored();
    expect(byRun.map(({ source_id }) => source_id)).not.toContain(paid.charge.id);
    await system.sql('DELETE FROM statement_sources');

    await system.get(Database).withRunner(10_000, (runner) => new Search1799020800080().up(runner));

    expect(await stored()).toEqual(byRun);
    await expectFound();
  });
});

describe("a report's rows", () => {
  const rows = async (query: string) =>
    (await books.get(`runs/${runId}/rows?${query}`)).data
      .map(({ reference, read, row }: any) => `${reference} ${read.category} ${row.result}`)
      .sort();
  const BOOTS = ['order-31337 charge matched', 'order-31337 refund matched'];

  test.each([
    ['result=difference', ['order-20260 charge difference']],
    ['result=external', ['null charge external']],
    ['category=refund', [BOOTS[1]]],
    ['q=%2331337', BOOTS],
    ['q=RED+BOO&category=charge', [BOOTS[0]]],
    ['q=Order-20260&result=matched', ['order-20260 charge matched']],
    ['q=nothing', []],
  ])('%s', async (query, expected) => {
    expect(await rows(query)).toEqual(expected);
  });

  test('are found by an id, and refuse an unknown result', async () => {
    expect(await rows(`q=${foreign.id}`)).toEqual(['null charge external']);
    expect(await rows(`q=${paid.row}`)).toEqual(['order-20260 charge matched']);
    const refused = await books.finance.get(`/reconciliation/runs/${runId}/rows?result=odd`);
    expect(refused.body.detail).toMatch(/^result must be one of/);
  });

  test('are paged under a filter', async () => {
    const first = await books.get(`runs/${runId}/rows?q=31337&limit=1`);
    const second = await books.get(`runs/${runId}/rows?q=31337&starting_after=${first.next}`);

    expect(first).toMatchObject({ data: [{ id: first.next }], has_more: true });
    expect(second).toMatchObject({ data: [{ reference: 'order-31337' }], next: null });
  });
});
