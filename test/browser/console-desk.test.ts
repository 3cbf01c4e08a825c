import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { DAY_MS, problem } from '#core';
import { Books } from '../books/books.js';
import { disputed, disputeOn, PDF } from '../disputes/disputes.js';
import type { Api } from '../support/api.js';
import { backUp } from '../support/backup.js';
import { describeInBrowser } from '../support/browser.js';
import { useSystem } from '../support/system.js';
import { button, expectAccessible, link, openBooks, region, rowsOf, see } from './console-page.js';

describeInBrowser('the desk', (openPage) => {
  const system = useSystem({ role: 'api' });
  let books: Books;
  let sam: Api;

  beforeAll(async () => {
    books = new Books(system, await system.apiFor({ role: 'finance', name: 'Fay' }));
    sam = await system.apiFor({ role: 'support', name: 'Sam' });
  });

  const open = (path: string, as = sam) => openBooks(openPage, books, path, as);
  const refundsOf = ({ provider_id: intent }: any) =>
    system.stripe.refunds.list({ intent }).map(({ amount }) => amount);
  const hold = async () => (await system.api.pay({ capture_method: 'manual' })).body;
  const dialogOf = async (page: Page, action: string, amount?: string) => {
    await button(page, action).click();
    if (amount) await page.getByLabel('Amount in').fill(amount);
    return page.getByRole('dialog');
  };
  const refund = async (page: Page, amount: string) =>
    button(await dialogOf(page, 'Refund', amount), 'Refund').click();

  test("a double click refunds once, and a colleague's refund is seen before another", async () => {
    const payment = await books.pay({ reference: 'order-1', description: 'Hand grinder' });
    const page = await open(`payments/${payment.id}`);
    const dialog = await dialogOf(page, 'Refund');
    for (const [amount, refusal] of [
      ['4.355', 'Write the amount like'],
      ['20', 'Only 19.99 USD is left'],
      ['0', 'above zero'],
    ] as const) {
      await page.getByLabel('Amount in USD').fill(amount);
      await button(dialog, 'Refund').click();
      await see(dialog, refusal);
    }
    await page.getByLabel('Amount in USD').fill('4.35');
    await button(dialog, 'Refund').dblclick();
    await see(page, 'The refund of 4.35 USD was sent');
    await see(region(page, 'Timeline'), 'By Sam');
    expect(refundsOf(payment)).toEqual([435]);

    await dialogOf(page, 'Refund', '4.35');
    const body = { amount: 435, seen_refundable: 1564 };
    await books.finance.post(`/reconciliation/payments/${payment.id}/refunds`, body);
    await button(dialog, 'Refund').click();
    await see(dialog, 'This changed after you saw it');
    await see(region(dialog, 'Earlier refunds'), 'By Fay');
    await expectAccessible(page);
    await button(dialog, 'Refund').click();
    await dialog.getByLabel('I still mean to refund').and(page.locator(':focus')).check();
    expect(refundsOf(payment)).toEqual([435, 435]);
    await button(dialog, 'Refund').click();
    await see(page, 'The refund of 4.35 USD was sent');
    expect(refundsOf(payment)).toEqual([435, 435, 435]);

    system.stripe.faults.add({ call: 'refund', kind: 'refuse' });
    await see(region(page, 'Summary'), '13.05 USD');
    await refund(page, '1');
    await see(dialog, 'That did not work');
    await button(dialog, 'Refund').click();
    await see(page, 'The refund of 1.00 USD was sent');
    expect(refundsOf(payment).sort()).toEqual([100, 435, 435, 435]);
  });

  test('a lost request or reply is settled under its first key, across a reload', async () => {
    const payment = await books.pay({ amount: 2900, currency: 'jpy' });
    const page = await open(`payments/${payment.id}`);
    const keys: unknown[] = [];
    page.on('request', (request) => {
      if (request.url().endsWith('/refunds')) keys.push(request.headers()['idempotency-key']);
    });
    await page.route('**/refunds', (route) => route.abort(), { times: 3 });
    await refund(page, '900');
    await button(page, 'Stop asking').click();

    await refund(page, '500');
    await button(page, 'Send it again').click();
    await see(page, 'It is still not known');
    await page.reload();
    await see(page, 'The refund of 500 JPY got no answer');
    expect(await button(page, 'Refund').isDisabled()).toBe(true);
    await page.route('**/refunds', (route) => route.fetch().then(() => route.abort()), {
      times: 1,
    });
    await button(page, 'Send it again').click();

    await see(page, 'The refund of 500 JPY was sent');
    expect(refundsOf(payment)).toEqual([500]);
    expect(keys.slice(1)).toEqual(Array(4).fill(keys[1]));
  });

  test('a refund with no outcome yet is followed to its end', async () => {
    const payment = await books.pay();
    const { url } = await system.replica('api', { REQUEST_WAIT_SECONDS: '0' });
    const page = await open(`payments/${payment.id}`, sam.at(url));
    const gate = system.stripe.hold({ call: 'refund', at: 'running' });

    await button(await dialogOf(page, 'Refund'), 'Refund').click();
    await see(page, 'The refund of 19.99 USD is not known yet');
    await page.reload();
    await see(page, 'The refund of 19.99 USD is not known yet');
    gate.release();

    await see(page, 'The refund of 19.99 USD was sent');
    expect(refundsOf(payment)).toEqual([1999]);
  });

  test('a refund beside one with no outcome yet needs a tick', async () => {
    const payment = await books.pay();
    const { url } = await system.replica('api', { REQUEST_WAIT_SECONDS: '0' });
    const gate = system.stripe.hold({ call: 'refund', at: 'running' });
    await system.api.at(url).post(`/payments/${payment.id}/refunds`, { amount: 500 });
    const page = await open(`payments/${payment.id}`);
    const dialog = await dialogOf(page, 'Refund', '5');

    const maySend = await dialog.locator('form').evaluate((form: any) => form.checkValidity());
    gate.release();

    expect(maySend).toBe(false);
    await dialog.getByLabel('I still mean to refund').check();
    await button(dialog, 'Refund').click();
    await see(page, 'The refund of 5.00 USD was sent');
    await expect.poll(() => refundsOf(payment)).toEqual([500, 500]);
  });

  test('a hold is captured in part or cancelled, unless someone was first', async () => {
    const [taken, freed, gone, paid] = [await hold(), await hold(), await hold(), await hold()];
    const page = await open(`payments/${taken.id}`);
    const goTo = ({ id }: any) => page.goto(`${sam.url}/console/payments/${id}`);
    await see(region(page, 'Summary'), 'Hold ends');
    await see(region(page, 'Summary'), /Visa.+4242/);
    const dialog = await dialogOf(page, 'Capture', '12.5');
    await button(dialog, 'Capture').click();
    await see(page, 'The capture of 12.50 USD went through');
    await see(region(page, 'Summary'), /^7.49 USD$/);
    expect(system.chargesOf(taken.id)).toMatchObject([{ amount_captured: 1250 }]);

    await goTo(freed);
    await button(await dialogOf(page, 'Cancel payment'), 'Cancel the payment').click();
    await see(page, 'The cancellation is done');
    expect((await system.api.payment(freed.id)).status).toBe('canceled');

    await goTo(gone);
    await dialogOf(page, 'Capture');
    await system.api.post(`/payments/${gone.id}/cancel`);
    await button(dialog, 'Capture').click();
    await see(dialog, 'The payment is no longer on hold');

    await goTo(paid);
    await dialogOf(page, 'Cancel payment');
    await system.api.post(`/payments/${paid.id}/capture`);
    await button(dialog, 'Cancel the payment').click();
    await see(dialog, 'The payment cannot be cancelled');
    await button(dialog, 'Keep it').click();
    await dialog.waitFor({ state: 'detached' });
  });

  test('evidence outlasts a reload, a refusal and a session, and is submitted once', async () => {
    const payment = await books.pay({ reference: 'order-7', description: 'Gooseneck kettle' });
    const dispute = await disputeOn(system, payment, { reason: 'product_not_received' });
    const page = await open('disputes');
    await see(rowsOf(page, 'Disputes'), '13 days left');
    await expectAccessible(page);
    await link(page, 'order-7').click();
    const tracking = page.getByLabel('Tracking number');
    const attach = (mimeType: string, buffer: Buffer) =>
      page.getByLabel('Proof of delivery').setInputFiles({ name: 'signed.pdf', mimeType, buffer });
    await tracking.fill('typo');
    await button(page, 'Discard changes').click();
    expect(await tracking.inputValue()).toBe('');
    await tracking.fill('1Z999');
    await attach('application/pdf', Buffer.from('not a PDF'));
    await see(page, 'The file was not attached');
    await attach('application/pdf', PDF);
    await button(page, 'Remove Proof of delivery').click();
    await attach('application/pdf', PDF);
    await see(page, 'signed.pdf');
    await page.reload();
    await see(page, 'signed.pdf');
    await expectAccessible(page);

    system.stripe.faults.add({ call: 'update_dispute', kind: 'refuse' });
    await button(page, 'Save draft').click();
    await see(page, 'The draft was not saved');
    await system.sql('DELETE FROM staff_sessions');
    await button(page, 'Save draft').click();
    await page.getByLabel('Staff key').fill(sam.secret!);
    await button(page, 'Sign in').click();
    await button(page, 'Save draft').click();
    await see(page, 'The draft was saved');
    await button(page, 'Discard changes').waitFor({ state: 'detached' });
    expect(dispute.atStripe().evidence.shipping_tracking_number).toBe('1Z999');
    expect(dispute.submissions()).toBe(0);
    await expect.poll(() => page.evaluate('JSON.stringify(sessionStorage)')).not.toContain('1Z999');

    await page.getByLabel('Show the fields for every kind').check();
    await page.getByLabel('Billing address').fill('1 Main St');
    const theirs = { evidence: { shipping_carrier: 'UPS' }, submit: false };
    await system.api.post(`${dispute.path}/evidence`, theirs);
    const dialog = await dialogOf(page, 'Submit evidence');
    await see(dialog, 'UPS');
    await dialog.getByLabel('this is final').check();
    await expectAccessible(page);
    await button(dialog, 'Submit').dblclick();

    await see(page, 'The bank is deciding');
    expect(dispute.submissions()).toBe(1);
    expect(dispute.atStripe().evidence).toMatchObject({
      shipping_carrier: 'UPS',
      billing_address: '1 Main St',
      shipping_documentation: expect.stringMatching(/^file_/),
    });
    await link(page, 'Disputes').click();
    await see(page, 'No dispute needs a response');
    await button(page, 'With the bank').click();
    await see(rowsOf(page, 'Disputes'), 'Submitted');
    const timeline = region(await open(`payments/${payment.id}`), 'Timeline');
    await see(timeline, 'Needs a response');
    expect(await timeline.innerText()).not.toMatch(/needs_response|under_review/);
  });

  test('a refused request does not end the wait for an earlier one', async () => {
    const dispute = await disputed(system);
    const { url } = await system.replica('api', { REQUEST_WAIT_SECONDS: '0' });
    const page = await open(dispute.path.slice(1), sam.at(url));
    await page.getByLabel("Customer's name").fill('Ann');
    const gate = system.stripe.hold({ call: 'update_dispute', at: 'running' });
    await button(page, 'Save draft').click();
    await see(page, 'The draft is not known yet');

    const dialog = await dialogOf(page, 'Accept the dispute');
    await dialog.getByLabel('this is final').check();
    await button(dialog, 'Accept').click();
    await see(dialog, 'An earlier request has no outcome yet');
    await button(dialog, 'Cancel').click();
    const shown = await page.getByRole('main').innerText();
    gate.release();

    expect(shown).toContain('The draft is not known yet');
    await see(page, 'The draft was saved');
  });

  test('a dispute is accepted, and one that closed meanwhile keeps what was typed', async () => {
    const [accepted, closed, answered] = [
      await disputed(system),
      await disputed(system),
      await disputed(system),
    ];
    const page = await open(`payments/${accepted.payment.id}`);
    const dialog = page.getByRole('dialog');
    const confirm = async (name: string) => {
      await dialog.getByLabel('this is final').check();
      await button(dialog, name).click();
    };
    await see(page, '19.99 USD is disputed: needs a response');
    await link(page, 'Open the dispute').click();
    await dialogOf(page, 'Accept the dispute');
    await confirm('Accept');
    await see(page, 'The acceptance is done');
    expect(accepted.atStripe().status).toBe('lost');

    await page.goto(`${sam.url}/console${answered.path}`);
    await dialogOf(page, 'Accept the dispute');
    await answered.submit();
    await confirm('Accept');
    await see(dialog, 'no longer takes a response');

    await page.goto(`${sam.url}/console${closed.path}`);
    await page.getByLabel("Customer's name").fill('Zoë Quill');
    await dialogOf(page, 'Submit evidence');
    await button(dialog, 'Submit').click({ trial: true });
    await closed.accept();
    await confirm('Submit');
    await see(dialog, 'no longer takes a response');
    await button(dialog, 'Cancel').click();
    await see(region(page, 'Evidence'), 'Zoë Quill');
    await button(page, 'Sign out').click();
    await page.getByLabel('Staff key').waitFor();
    expect(await page.evaluate('JSON.stringify([sessionStorage, localStorage])')).not.toContain(
      'Quill',
    );
  });

  test('a double charge is said at the top, to support without the books', async () => {
    const payment = await books.pay();
    const day = system.clock.now().toISOString().slice(0, 10);
    const twice = { amount: 1999, type: 'charge', reportingCategory: 'charge' };
    system.stripe.books.adjust({ ...twice, source: payment.charge.id });
    system.advance(2 * DAY_MS);
    await books.run(day, system.clock.now().toISOString().slice(0, 10));

    const page = await open(`payments/${payment.id}`);
    await see(page, 'The customer may have been charged twice');
    await expectAccessible(page);
    expect(await page.locator('h1 + .badges .good').count()).toBe(0);
    expect(await page.getByRole('main').innerText()).not.toMatch(
      /\bfee\b|ledger|balance|exception/i,
    );
    const sections = await page
      .getByRole('navigation', { name: 'Sections' })
      .getByRole('link')
      .allInnerTexts();
    expect(sections.map((name) => name.trim())).toEqual(['Payments', 'Disputes', 'Approvals']);
    await page.goto(`${sam.url}/console/payouts`);
    await see(page, 'This page is not for support');
    await page.goto(`${sam.url}/console/`);
    await page.getByRole('heading', { name: 'Payments' }).waitFor();
    for (const path of ['payments', 'search?q=19.99']) {
      await page.goto(`${sam.url}/console/${path}`);
      const row = page.locator(`tr:has(a[href*="${payment.id}"])`);
      await see(row, 'Succeeded');
      expect(await row.innerText(), path).toContain('Needs a look');
      expect(await row.locator('.good').count(), path).toBe(0);
    }

    await system.sql("UPDATE payments SET origin = 'import', erased_at = created_at WHERE id = ?", [
      payment.id,
    ]);
    const auditor = await system.apiFor({ role: 'auditor', name: 'Al' });
    const read = await open(`payments/${payment.id}`, auditor);
    await link(read, 'Open exception: Duplicate').waitFor();
    await see(region(read, 'Summary'), 'Imported from an earlier system');
    await see(region(read, 'Summary'), 'Erased on');
    expect(await read.getByRole('main').getByRole('button').count()).toBe(0);
    await read.goto(`${sam.url}/console${(await disputed(system)).path}`);
    await see(read, 'None has been given');
    expect(await read.getByRole('main').getByRole('button').count()).toBe(0);
  });

  test('a refused repeat does not call a capture failed that a restore has lost', async () => {
    const payment = await hold();
    const page = await open(`payments/${payment.id}`);
    const dialog = await dialogOf(page, 'Capture');
    const { restore } = await backUp(system);
    await page.route(
      '**/capture',
      async (route) => {
        await route.fetch();
        await restore();
        await route.abort();
      },
      { times: 1 },
    );
    await button(dialog, 'Capture').click();
    await see(page, 'got no answer');
    const json = problem('provider_unavailable', '');
    await page.route('**/capture', (route) => route.fulfill({ status: 503, json }), { times: 1 });
    const shown = async (text: RegExp) => {
      await button(page, 'Send it again').click();
      await see(page, text);
      return page.getByRole('main').innerText();
    };

    expect(await shown(/still not known|did not go through/)).not.toContain('did not go through');
    // This brings the restored row up to date.
    await system.api.post(`/payments/${payment.id}/capture`);
    expect(await shown(/no longer on hold/)).not.toContain('did not go through');
    expect(system.chargesOf(payment.id)).toMatchObject([{ amount_captured: 1999 }]);
  });
});
