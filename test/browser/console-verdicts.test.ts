import { once } from 'node:events';
import type { IncomingMessage, Server } from 'node:http';
import { expect, test, vi } from 'vitest';
import { RunStore } from '../../libs/books/src/store/run.store.js';
import { DAY, startBooks } from '../books/books.js';
import { describeInBrowser } from '../support/browser.js';
import { eventually } from '../support/system.js';
import {
  begin,
  button,
  expectAccessible,
  link,
  openBooks,
  region,
  rowsOf,
  see,
} from './console-page.js';

const NEXT_DAY = '2026-03-11';

describeInBrowser('verdicts in the console', (openPage) => {
  test('"so far" is never green, and a day that has not begun cannot be picked', async () => {
    const books = await startBooks();
    await books.pay();
    books.goTo(`${NEXT_DAY}T00:10:00Z`);
    await books.run();
    const page = await openBooks(openPage, books, '');
    await page.clock.setFixedTime(books.system.clock.now());
    const green = page.locator('main :is(.notice, .days li).good');

    await see(page, 'Yesterday is clean so far');
    expect(await green.count()).toBe(0);
    await expectAccessible(page);
    await link(page, 'Open the report').click();
    await see(page.getByRole('status'), /^Clean so far$/);
    expect(await green.count()).toBe(0);

    await link(page, 'Reports').click();
    await see(page.locator('.badge.info'), 'Clean so far');
    await button(page, 'Run a report').click();
    await page.getByLabel('Last day').fill('2026-03-12');
    await button(page, 'Start').click();
    await page.getByLabel('Last day').and(page.locator(':invalid:focus')).waitFor();
  });

  test('a report that was clean says what has changed since, and links to it', async () => {
    const books = await startBooks();
    const { row } = await books.pay({ amount: 10_000 });
    books.goTo(`${NEXT_DAY}T03:00:00Z`);
    const { id } = await books.run();
    books.stripe.books.tamper({ id: row, changes: { amount: 9550 } });
    books.stripe.books.adjust({ amount: -100, reportingCategory: 'transfer' });
    await books.run(DAY, NEXT_DAY);
    const page = await openBooks(openPage, books, `reports/${id}`);

    await see(page.getByRole('status'), /^Not clean$/);
    await see(page, 'This has changed since the report ended. Nothing was open then.');
    await see(rowsOf(page, 'Rows'), 'The books hold 95.50 USD');
    await see(rowsOf(page, 'Rows'), '100.00 USD');
    expect(await page.getByText('Every row is explained').count()).toBe(0);
    await expectAccessible(page);
    await link(page, '11 Mar 2026 (1)').click();
    await see(page, 'Of 11 Mar 2026');
    await expect
      .poll(() => rowsOf(page, 'Exceptions').allInnerTexts())
      .toEqual([expect.stringContaining('Other activity')]);
    await button(page, 'Not only of 11 Mar 2026').click();
    await link(page, 'Amount').waitFor();

    await link(page, 'Overview').click();
    await see(page, 'Yesterday is not clean');
    await expectAccessible(page);
    await link(page, /^\d open exceptions?$/).click();
    await page.getByLabel('Select all').check();
    await button(await begin(page, 'Accept selected', 'A discount'), 'Accept').click();
    await see(page, 'No exception fits');
    await link(page, 'Overview').click();
    await see(page.getByRole('status'), /Yesterday matches Stripe\s*With \d accepted difference/);
  });

  test('a payout that came back links to its exception, which links back', async () => {
    const books = await startBooks();
    await books.pay({ amount: 10_000 });
    books.goTo('2026-03-13T10:00:00Z');
    const payout = books.stripe.payouts.automatic({});
    books.goTo('2026-03-14T10:00:00Z');
    books.stripe.payouts.fail({ id: payout.id });
    books.goTo('2026-03-15T03:00:00Z');
    await books.run('2026-03-01', '2026-03-14');
    const page = await openBooks(openPage, books, 'payouts');

    await see(page.getByRole('row', { name: 'Returned' }), 'Not clean');
    await expectAccessible(page);
    await link(page, '1 open').click();
    await see(page, `Of payout ${payout.id}`);
    await expectAccessible(page);
    await link(page, 'Failed payout').click();
    await see(page, '96.80 USD at stake · concerns 14 Mar 2026');
    await expectAccessible(page);
    await link(page, 'Open the payout').click();
    await see(page.getByRole('status'), 'It did not reach the bank');
    await expectAccessible(page);

    await link(page, 'Periods').click();
    await link(page, '1 open').click();
    await see(page, 'Of March 2026');
    await link(page, 'Failed payout').waitFor();
  });

  test('a gap in the balance is shown in its report, and accepting it books a correction', async () => {
    const books = await startBooks();
    const old = books.stripe.charges.create({ amount: 5000, at: '2024-03-01T10:00:00Z' });
    books.goTo(`${NEXT_DAY}T03:00:00Z`);
    await books.run();
    books.stripe.books.tamper({ id: old.balance_transaction as string, changes: { amount: 4950 } });
    const page = await openBooks(openPage, books, `reports/${(await books.run()).id}`);

    await see(region(page, 'Proof of the balance'), '≠ −0.50 USD');
    await expectAccessible(page);
    await link(page, '1 open exception').click();
    await link(page, 'Balance gap').click();
    await page.getByRole('columnheader', { name: 'Our books' }).waitFor();
    await expectAccessible(page);
    const dialog = await begin(page, 'Accept', 'Stripe corrected it');
    await see(dialog, '−0.50 USD is added to the books');
    await dialog.getByLabel('Book').selectOption('Fees');
    await expectAccessible(page);
    await button(dialog, 'Accept').click();

    await see(region(page, 'Outcome'), 'Fees');
    expect(await books.ledger()).toMatchObject({ 'fees usd': 50 });
  });

  test('a restored database, a changed row and an unreadable one each say what they are', async () => {
    const books = await startBooks();
    const fee = books.stripe.books.adjust({ amount: -1240, reportingCategory: 'fee' });
    const odd = books.stripe.books.adjust({ amount: 500, reportingCategory: 'fee' });
    books.stripe.books.tamper({ id: odd.id, changes: { net: 499 } });
    books.goTo(`${NEXT_DAY}T03:00:00Z`);
    await books.run();
    books.stripe.books.tamper({ id: fee.id, changes: { created: fee.created + 600 } });
    await books.system.sql(
      `INSERT INTO recoveries (id, account, since, summary, set_aside, started_at, finished_at, attempts)
       VALUES ('rec_1', 'default', ?, 'Taken back from Stripe: 3 payments.', '[]', ?, ?, 1)`,
      Array(3).fill(books.system.clock.now()),
    );
    await books.run();
    const page = await openBooks(openPage, books, 'exceptions');
    const visit = async (name: string) => {
      await link(page, 'Exceptions').click();
      await link(page, name).click();
      await page.getByRole('heading', { name: `Exception: ${name}` }).waitFor();
      await expectAccessible(page);
    };

    await see(page.getByRole('row', { name: 'Database restored' }), 'No amount');
    await expectAccessible(page);
    await visit('Changed row');
    expect(await page.locator('.differs th').allInnerTexts()).toEqual(['Time ≠']);
    expect(await button(page, 'Check again').count()).toBe(0);
    await visit('Unreadable row');
    await see(region(page, 'At Stripe'), odd.id);
    await visit('Database restored');
    await see(region(page, 'Our record'), 'Taken back from Stripe: 3 payments.');
    await button(await begin(page, 'Accept', 'Made again'), 'Accept').click();
    await see(region(page, 'Trail'), 'Made again');
  });

  test('Cancel stops an upload, and no run is left', async () => {
    const books = await startBooks();
    await books.pay();
    const { system } = books;
    const page = await openBooks(openPage, books, 'reports');
    await see(page, 'No reports yet');
    await button(page, 'Upload a file').click();
    const buffer = Buffer.from(books.stripe.books.download({ layout: 'balance_history' }));
    await page
      .getByLabel('Drop a CSV')
      .setInputFiles({ name: 'a.csv', mimeType: 'text/csv', buffer });
    const store = system.get(RunStore);
    const append = store.append.bind(store);
    let hangUp = () => {};
    const hungUp = new Promise<void>((resolve) => (hangUp = resolve));
    const held = vi.spyOn(store, 'append').mockImplementation(async (...batch) => {
      await hungUp;
      return append(...batch);
    });
    const requested = once(system.service.app.getHttpServer() as Server, 'request');

    await button(page, 'Upload').click();
    ((await requested)[0] as IncomingMessage).socket.once('close', hangUp);
    await eventually(() => expect(held).toHaveBeenCalled());
    await button(page, 'Cancel').click();

    await eventually(async () => expect((await books.get('runs')).data).toEqual([]));
    await see(page, 'No reports yet');
  });
});
