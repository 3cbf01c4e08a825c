import assert from 'node:assert/strict';
import { queryOnce } from '../support/database.js';
import type { Bench } from './bench.js';
import { msUntilShown, type OpenConsole, startBrowser } from './browser.js';
import { type Names, SEARCHES } from './console-searches.js';
import { comparing } from './growth.js';
import { get, newPayment, post, runLoad } from './load.js';
import { PLENTY } from './side.js';
import type { Stock } from './stock.js';
import { RARE } from './stored-payments.js';

const PAGE = 25;
const SAMPLES = 100;

type Sample = Names & Record<'exception' | 'run' | 'place', string>;
type Read = [path: (sample: Sample) => string, isRight: (answer: any) => boolean];
type Stocked = Awaited<ReturnType<typeof withSamples>>;

const page = (path: Read[0]): Read => [
  (sample) => `${path(sample)}&limit=${PAGE}`,
  ({ data }) => data.length === PAGE,
];

/** Every read that a screen makes. */
const READS: Record<string, Read> = {
  Overview: [() => 'overview', ({ sales, fees }) => sales.length >= 28 && fees.length >= 28],
  ...SEARCHES,
  Payments: page(() => 'payments?account=default'),
  'Payments after any other': [
    ({ id }) => `payments?starting_after=${id}&status=succeeded,pending&limit=${PAGE}`,
    ({ data }) => data.length === PAGE,
  ],
  'Payments with a rare email': page(() => `payments?email=${RARE.email}`),
  'Pending payments, of which there are none': [
    () => 'payments?status=pending',
    ({ data }) => data.length === 0,
  ],
  Timeline: [
    ({ id }) => `payments/${id}`,
    ({ rows, payouts }) => rows.length === 1 && payouts.length === 1,
  ],
  'Disputes by deadline': page(() => 'disputes?stage=needs_response'),
  'All disputes': page(() => 'disputes?account=default'),
  Reports: page(() => 'runs?source=api'),
  "Any page of a report's rows": page(
    ({ run, place }) => `runs/${run}/rows?starting_after=${place}`,
  ),
  "A page of a report's matched rows": page(
    ({ run, place }) => `runs/${run}/rows?result=matched&starting_after=${place}`,
  ),
  'Open exceptions': page(() => 'exceptions?status=open'),
  'Money at stake': [() => 'exceptions/summary', ({ data }) => data.length === 1],
  'Accepted exceptions by kind': page(() => 'exceptions?status=accepted&kind=amount&sort=newest'),
  'Accepted exceptions by size': page(() => 'exceptions?status=accepted&sort=largest'),
  'One exception': [({ exception }) => `exceptions/${exception}`, ({ kind }) => kind === 'amount'],
  Payouts: page(() => 'payouts?account=default'),
  "A payout's rows": [
    ({ payout }) => `payouts/${payout}/rows?limit=${PAGE}`,
    ({ data }) => data.length > 0,
  ],
  Periods: [() => 'periods', ({ data }) => data.length > 0],
};

/** What is typed into the search box, and what must then show. */
const TYPED: Record<string, [text: (sample: Sample) => string, result: RegExp]> = {
  'a whole reference': [({ reference }) => reference, /Payment of .*Timeline/s],
  'a part of every reference': [() => 'rder', /By order reference.*order-/s],
  'an email': [() => RARE.email, /By email.*order-/s],
};

export async function compareConsole(bench: Bench, small: Stock, largeStock: Stock) {
  const large = await withSamples(largeStock);
  const compare = comparing(bench, await withSamples(small), large);
  for (const [name, read] of Object.entries(READS)) {
    await compare(name, (stocked) => timeRead(stocked, read));
  }
  const open = await startBrowser(bench);
  for (const [name, [text, result]] of Object.entries(TYPED)) {
    await compare(`In Chromium, a search by ${name}`, (stocked, round) =>
      timeTyped(open, stocked, text(longestReferenceFirst(stocked)[round]!), result),
    );
  }
  await compare('A refund by staff', timeRefund);
  for (const filter of ['result=difference', 'q=nothing']) {
    const name = `Looking through all of a report's rows, for ${filter}`;
    bench.figure(name, await timeFilter(large, filter), 's');
  }
}

/** A short reference also begins ten longer ones, so its search shows a list and not the payment. */
function longestReferenceFirst({ samples }: Stocked) {
  return samples.toSorted((a, b) => b.reference.length - a.reference.length);
}

async function timeTyped(open: OpenConsole, stocked: Stocked, text: string, result: RegExp) {
  const page = await open(stocked, 'search');
  await page.getByRole('searchbox').fill(text);
  return msUntilShown(page, () => page.keyboard.press('Enter'), result);
}

async function timeFilter({ url, secret, samples }: Stocked, filter: string) {
  const startedMs = performance.now();
  const headers = { authorization: `Bearer ${secret}` };
  for (let next: string | null = '0'; next !== null;) {
    const path = `runs/${samples[0]!.run}/rows?${filter}&starting_after=${next}`;
    const answer: any = await (await fetch(`${url}/reconciliation/${path}`, { headers })).json();
    assert.deepEqual(answer.data, []);
    next = answer.next;
  }
  return (performance.now() - startedMs) / 1000;
}

async function withSamples({ count, deployment, side, staff, run }: Stock) {
  const text = (column: string, name: string) => `CAST(${column} AS CHAR) \`${name}\``;
  // Each payment that has an exception is in a hundred, so these come from all over the table.
  const rows: Sample[] = await queryOnce(
    deployment.databaseUrl,
    `SELECT ${text('p.id', 'id')}, ${text('reference', 'reference')}, ${text('idempotency_key', 'key')},
       ${text('provider_id', 'intent')}, ${text('charge_id', 'charge')}, ${text('r.id', 'row')},
       ${text('payout_id', 'payout')}, ${text('e.id', 'exception')}, ${text('email', 'email')}
     FROM exceptions e JOIN payments p ON p.id = e.payment_id
     JOIN operations o ON o.id = p.operation_id JOIN statement_rows r ON r.payment_id = p.id AND r.from_api
     ORDER BY intent LIMIT ${SAMPLES}`,
  );
  assert.equal(rows.length, SAMPLES);
  const samples = rows.map((row, index) => ({
    ...row,
    run,
    place: String((index * count) / SAMPLES),
  }));
  return { ...staff, merchantSecret: side.secret, samples };
}

/** Of new payments, because the stub knows none of the stored ones. */
async function timeRefund({ url, secret, merchantSecret }: Stocked) {
  const payments: { id: string; amount: number }[] = [];
  const load = { url, connections: 1, count: SAMPLES, status: 201 };
  await runLoad({
    ...load,
    call: () => newPayment(merchantSecret, { reference: undefined }),
    onAnswer: ({ text }) => payments.push(JSON.parse(text)),
  });
  const { medianMs } = await runLoad({
    ...load,
    call: (index) => {
      const { id, amount } = payments[index]!;
      return post(secret, `/reconciliation/payments/${id}/refunds`, { seen_refundable: amount });
    },
    onAnswer: ({ text }) => assert.equal(JSON.parse(text).status, 'succeeded'),
  });
  return medianMs;
}

async function timeRead({ url, secret, samples }: Stocked, [path, isRight]: Read) {
  const { medianMs } = await runLoad({
    url,
    connections: 1,
    count: PLENTY,
    seconds: 0.2,
    call: (index) => get(secret, `/reconciliation/${path(samples[index % SAMPLES]!)}`),
    status: 200,
    onAnswer: ({ text }) => assert.ok(isRight(JSON.parse(text)), text),
  });
  return medianMs;
}
