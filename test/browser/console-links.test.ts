import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { Books, DAY } from '../books/books.js';
import { describeInBrowser } from '../support/browser.js';
import { useSystem } from '../support/system.js';
import { button, expectAccessible, link, openBooks, region, rowsOf, see } from './console-page.js';

const LONG = 'x'.repeat(40);

/** What reaches past the side of the window, and the words that are broken across lines. */
function misfits(page: Page) {
  return page.evaluate<string[]>(`(() => {
    const found = [...document.querySelectorAll('main *, nav a, header *')]
      .filter((one) => !one.closest('thead, svg') && one.getBoundingClientRect().right > innerWidth)
      .map((one) => one.outerHTML.slice(0, 80));
    for (const { firstChild: text } of document.querySelectorAll('.notice strong')) {
      const word = new Range();
      word.setStart(text, 0);
      word.setEnd(text, text.data.search(/ |$/));
      if (word.getClientRects().length > 1) found.push(text.data);
    }
    return found;
  })()`);
}

describeInBrowser("where the console's numbers lead", (openPage) => {
  const system = useSystem({ role: 'api' });
  let books: Books;
  let paymentId: string;
  let payoutId: string;
  let runId: string;

  beforeAll(async () => {
    books = new Books(system, await system.apiFor({ role: 'finance', name: 'Ada' }));
    books.goTo(`${DAY}T12:00:00Z`);
    await system.reconcile();
    const texts = { description: LONG.repeat(8), metadata: { [LONG]: LONG.repeat(3) } };
    const payment = await books.pay({ amount: 12_345_678, ...texts });
    paymentId = payment.id;
    books.stripe.books.adjust({ amount: -700, reportingCategory: 'transfer' });
    books.goTo('2026-03-13T10:00:00Z');
    payoutId = books.stripe.payouts.automatic({}).id;
    await system.sql(
      `INSERT INTO recoveries (id, account, since, summary, set_aside, started_at, finished_at, attempts)
       VALUES ('rec_1', 'default', ?, 'Taken back from Stripe: 3 payments.', '[]', ?, ?, 1)`,
      Array(3).fill(system.clock.now()),
    );
    books.goTo('2026-03-15T03:00:00Z');
    runId = (await books.run('2026-03-01', '2026-03-14')).id;
    await system.api.pay({ amount: 4200, capture_method: 'manual' });
  });

  const open = (path: string) => openBooks(openPage, books, path);

  test('a day and a pending count open their lists', async () => {
    const page = await open('');

    await link(page, /^10 Mar is not clean/).click();
    await expect
      .poll(() => rowsOf(page, 'Exceptions').allInnerTexts())
      .toEqual([expect.stringMatching(/Other activity\s+10 Mar 2026/)]);
    await page.goBack();
    await link(page.getByRole('row', { name: 'A capture' }), '1').click();

    await see(rowsOf(page, 'Pending operations'), '42.00 USD');
    await expectAccessible(page);
    await page.getByLabel('Age').selectOption('Older');
    await see(page, 'Nothing fits');
    await page.getByLabel('Age').selectOption('Any');
    await page.getByLabel('Waiting on').selectOption('The bank');
    await see(page, 'Nothing fits');
    await page.goBack();
    await link(rowsOf(page, 'Pending operations'), 'Payment').click();
    await page.getByRole('heading', { name: 'Payment of 42.00 USD' }).waitFor();
  });

  test('a payout and the exception of its row link to each other, and a tie-out shows there', async () => {
    const page = await open(`payouts/${payoutId}`);
    await link(page, '1 open exception').click();
    await link(page, 'Other activity').click();
    await link(page, 'Open the payout').click();

    await page.route('**/reconciliation/runs', (route) => route.abort(), { times: 1 });
    await button(page, 'Tie out again').click();
    await see(page.getByRole('alert'), 'The tie-out did not start');
    await button(page, 'Tie out again').click();

    await see(page, 'Tied out again on 15 Mar 2026');
    await see(page, 'difference 0.00 USD');
    await expectAccessible(page);
    const [file] = await Promise.all([
      page.waitForEvent('download'),
      link(page, 'Export rows').click(),
    ]);
    // From the server, and not from a copy in the page's memory.
    expect([file.url(), await file.failure()]).toEqual([expect.stringMatching(/^http:/), null]);
    expect(
      (await books.get(`audit?action=export.download&subject=rows-${payoutId}.csv`)).data,
    ).toHaveLength(1);
    await link(page, 'Open its report').click();
    await link(page, 'Open the payout').waitFor();
    await Promise.all([page.waitForEvent('download'), link(page, 'Export rows').click()]);
  });

  test('a tie-out that breaks off says so, and is not resumed twice', async () => {
    const page = await open(`payouts/${payoutId}`);
    const call = 'list_balance_transactions';
    books.stripe.faults.add({ call, kind: 'unauthorized', count: 'always' });

    await button(page, 'Tie out again').click();
    await see(page.getByRole('alert'), 'The tie-out did not finish');
    await link(page, 'Open its report').click();
    // Another resume comes after the click: before it, a refresh could take the button away.
    await page.route('**/resume', async (route) => {
      books.stripe.faults.clear();
      await books.ended(await books.post(`runs/${page.url().split('/').at(-1)}/resume`));
      await route.continue();
    });
    await button(page, 'Resume now').click();

    await see(page.getByRole('alert'), 'It was not resumed');
  });

  test('every screen fits a phone', async () => {
    const [{ id }] = await books.exceptions('kind=other_activity');
    const page = await open('');
    await page.setViewportSize({ width: 390, height: 800 });
    await see(page, 'Yesterday');
    const details = [`reports/${runId}`, `exceptions/${id}`, `payouts/${payoutId}`];
    const lists = ['', 'pending', 'reports', 'exceptions', 'payouts', 'periods'];

    for (const path of [...lists, ...details, 'periods/2026-03', `payments/${paymentId}`]) {
      await page.goto(`${system.api.url}/console/${path}`);
      await page.locator('main .money').first().waitFor();
      await page.locator('.skeleton').first().waitFor({ state: 'detached' });
      expect(await misfits(page), path).toEqual([]);
    }
  });

  test('a month names a restore, and its blocker leads to its days', async () => {
    books.goTo('2026-04-02T03:00:00Z');
    const page = await open('periods/2026-03');
    await page.clock.setFixedTime(system.clock.now());

    await see(page.getByRole('row', { name: 'Check for a restore' }), 'No amount');
    await link(page, 'Check for a restore').click();
    await see(region(page, 'Next step'), 'Accept');
    expect(await button(page, 'Check again').count()).toBe(0);
    await page.goBack();

    await link(page, '15 Mar 2026').click();
    await page.waitForURL(/reports\?day=2026-03-15/);
    await page.goBack();
    await button(page, 'Run 15 Mar 2026 – 31 Mar 2026').click();
    await expectAccessible(page);
    await button(page, 'Start').click();
    await page.getByRole('heading', { name: '15 Mar 2026 – 31 Mar 2026' }).waitFor();
  });
});
