import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench } from './bench.js';
import { newPayment, runLoad } from './load.js';
import { deploy, type Deployment, startPayonce } from './payonce.side.js';
import { until } from './programs.js';
import { checkBooks, countRows, load, pay, PLENTY } from './side.js';
import { median, percentile } from './statistics.js';

const OUTAGE_MS = 2_000;
const PAYMENTS_PER_OUTAGE = 10;
const PAYMENTS_PER_KILL = 32;
const STRIPE_CALL_MS = 300;
const PENDING = "payments WHERE status = 'pending'";

/** The background cap stays at its default throughout, and no client sends anything twice. */
export async function settle(bench: Bench) {
  await whileRequestWaits(bench);
  await afterOutage(bench);
  await afterKill(bench);
}

async function whileRequestWaits(bench: Bench) {
  const side = await startPayonce(bench);
  const count = bench.size(500, 30);
  await side.stripe.behave({ loseConfirmReplies: true });
  const { medianMs, p99Ms } = await pay(side, { count, connections: 16 });
  assert.equal((await side.stripe.counts()).lostReplies, count);
  await checkBooks(side);
  await side.program.end();
  report(bench, `Lost reply, request waiting (${count})`, { medianMs, p99Ms }, 2);
}

async function afterOutage(bench: Bench) {
  const side = await startPayonce(bench, { REQUEST_WAIT_SECONDS: '0' });
  const call = () => newPayment(side.secret);
  // The first call asks Stripe which account this is, and that is a read.
  await load(side, { count: 1, call, status: 202 });
  await timesToSettle(side.databaseUrl, 1);

  const timesMs: number[] = [];
  for (let round = 0; round < bench.size(10, 1); round++) {
    await side.stripe.behave({ loseConfirmReplies: true, refuseReads: true });
    await load(side, { count: PAYMENTS_PER_OUTAGE, connections: 1, call, status: 202 });
    await sleep(OUTAGE_MS);
    assert.equal(await countRows(side.databaseUrl, PENDING), PAYMENTS_PER_OUTAGE);
    await side.stripe.behave({});
    timesMs.push(...(await timesToSettle(side.databaseUrl, PAYMENTS_PER_OUTAGE)));
  }
  assert.equal((await side.stripe.counts()).lostReplies, timesMs.length);
  await checkBooks(side);
  await side.program.end();
  report(bench, `Lost reply, after an outage (${timesMs.length})`, spreadOf(timesMs), 2);
}

async function afterKill(bench: Bench) {
  const deployment = await deploy(bench);
  await deployment.serve();
  await deployment.stripe.behave({ delayMs: STRIPE_CALL_MS });
  const timesMs: number[] = [];
  for (let round = 0; round < bench.size(4, 1); round++)
    timesMs.push(...(await killOnce(deployment)));
  await checkBooks(deployment);
  report(bench, `Killed replica (${timesMs.length})`, spreadOf(timesMs), 10);
}

async function killOnce({ serve, databaseUrl }: Deployment) {
  const { url, secret, program } = await serve();
  // Staggered, so that the kill finds payments at every step.
  const shoppers = runLoad({
    url,
    count: PLENTY,
    seconds: 10,
    connections: PAYMENTS_PER_KILL,
    rampMs: 2 * STRIPE_CALL_MS,
    call: () => newPayment(secret),
    status: 201,
  });
  await Promise.race([shoppers, sleep(2_000)]);
  const killedMs = performance.now();
  await Promise.all([assert.rejects(shoppers), program.end('SIGKILL')]);
  const stranded = await countRows(databaseUrl, PENDING);
  assert.ok(stranded > 0, 'The kill left no payment pending');
  return timesToSettle(databaseUrl, stranded, killedMs);
}

/** When each of `count` pending payments was first seen committed as settled. */
async function timesToSettle(databaseUrl: string, count: number, fromMs = performance.now()) {
  const timesMs: number[] = [];
  await until('the payments to settle', 60, async () => {
    const settled = count - (await countRows(databaseUrl, PENDING));
    while (timesMs.length < settled) timesMs.push(performance.now() - fromMs);
    return settled === count;
  });
  return timesMs;
}

function spreadOf(timesMs: number[]) {
  return { medianMs: median(timesMs), p99Ms: percentile(timesMs, 99) };
}

function report(bench: Bench, name: string, spread: ReturnType<typeof spreadOf>, atMost: number) {
  bench.figure(`${name}, median`, spread.medianMs / 1000, 's');
  bench.figure(`${name}, p99`, spread.p99Ms / 1000, 's', { atMost });
}
