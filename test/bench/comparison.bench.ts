import assert from 'node:assert/strict';
import type { Bench, Target } from './bench.js';
import { newPayment } from './load.js';
import { startPayonce } from './payonce.side.js';
import { startPeer } from './peer.side.js';
import { inTurns, type Measured, show, type Summary } from './rounds.js';
import { checkBooks, load, pay, PLENTY, type Side } from './side.js';

export async function payments(bench: Bench) {
  const seconds = bench.size(2.5, 0.5);
  const compare = await againstPeers(bench, async (side) => {
    // One turn is too short for either side's rate to stop rising.
    await pay(side, { count: bench.size(6_000, 200) });
    return () => pay(side, { seconds });
  });
  compare('Rate', 'perSecond', { atLeast: 2 });
  compare('p99', 'p99Ms', { under: 1 });
}

export async function replays(bench: Bench) {
  const compare = await againstPeers(bench, async (side) => {
    const calls = Array.from({ length: bench.size(5_000, 300) }, () => newPayment(side.secret));
    const firstAnswers: string[] = [];
    await pay(side, {
      count: calls.length,
      call: (index) => calls[index]!,
      onAnswer: ({ text }, index) => (firstAnswers[index] = text),
    });
    return () =>
      load(side, {
        count: PLENTY,
        seconds: bench.size(1.5, 0.5),
        call: (index) => calls[index % calls.length]!,
        status: 201,
        replayed: true,
        onAnswer: ({ text }, index) => assert.equal(text, firstAnswers[index % calls.length]),
      });
  });
  compare('Rate', 'perSecond', { atLeast: 2 });
}

export async function latency(bench: Bench) {
  const compare = await againstPeers(bench, async (side) => {
    // One connection alone would take many seconds to get the code compiled.
    await pay(side, { count: bench.size(4_000, 200) });
    return () => pay(side, { connections: 1, seconds: bench.size(1.5, 0.5) });
  });
  compare('Median', 'medianMs', { atMost: 1.25 });
}

/** `prepare` gives a side's turn. The result reports a ratio, whose target concerns Express alone. */
async function againstPeers(
  bench: Bench,
  prepare: (side: Side) => Promise<() => Promise<Measured>>,
) {
  const sides = await Promise.all([
    startPayonce(bench),
    startPeer(bench, 'express'),
    startPeer(bench, 'fastify'),
  ]);
  const results = await inTurns(bench.size(3, 1), {
    payonce: await prepare(sides[0]),
    'peer on Express': await prepare(sides[1]),
    'peer on Fastify': await prepare(sides[2]),
  });
  for (const side of sides) await checkBooks(side);
  show(bench, ...Object.values(results));

  return (title: string, measure: 'perSecond' | 'medianMs' | 'p99Ms', target: Target) => {
    const report = (peer: Summary, goal?: Target) =>
      bench.figure(
        `${title}, to the ${peer.name}`,
        results.payonce[measure] / peer[measure],
        'times',
        goal,
      );
    report(results['peer on Express'], target);
    report(results['peer on Fastify']);
  };
}
