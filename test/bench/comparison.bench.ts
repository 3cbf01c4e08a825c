import assert from 'node:assert/strict';
import type { Bench, Target } from './bench.js';
import { startPayonce } from './payonce.side.js';
import { startFloor, startPeer } from './peer.side.js';
import { inTurns, type Measured, show } from './rounds.js';
import { checkBooks, load, pay, type Side } from './side.js';
import { newPayments, payByWrk, runWrk } from './wrk.js';

export async function payments(bench: Bench) {
  const compare = await againstPeers(bench, async (side) => {
    // One turn is too short for either side's rate to stop rising.
    await payByWrk(bench, side, bench.size(6_000, 200));
    return () => payByWrk(bench, side, bench.size(4_000, 400));
  });
  compare('Rate', 'perSecond', { atLeast: 2 });
  compare('p99', 'p99Ms', { under: 1 });
}

export async function replays(bench: Bench) {
  const compare = await againstPeers(bench, async (side) => {
    const calls = newPayments(side, bench.size(5_000, 300));
    const each = { count: calls.length, call: (index: number) => calls[index]! };
    const firstAnswers: string[] = [];
    await pay(side, { ...each, onAnswer: ({ text }, index) => (firstAnswers[index] = text) });
    // wrk does not say which request an answer is to, so that is checked here, once.
    await load(side, {
      ...each,
      status: 201,
      replayed: true,
      onAnswer: ({ text }, index) => assert.equal(text, firstAnswers[index]),
    });
    const times = 4;
    return async () => {
      const result = await runWrk(bench, side, { calls, times, status: 201, replayed: true });
      const changed = firstAnswers.find((text) => result.bodies.get(text) !== times);
      assert.equal(changed, undefined, `Not replayed ${times} times: ${changed}`);
      return result;
    };
  });
  compare('Rate', 'perSecond', { atLeast: 2 }, { atLeast: 1.2 });
}

export async function latency(bench: Bench) {
  const compare = await againstPeers(bench, async (side) => {
    // One connection alone would take many seconds to get the code compiled.
    await payByWrk(bench, side, bench.size(6_000, 200));
    return () => payByWrk(bench, side, bench.size(400, 50), 1);
  });
  compare('Median', 'medianMs', { atMost: 1.25 });
}

/** `prepare` gives a side's turn. The result reports our ratio to each peer. */
async function againstPeers(
  bench: Bench,
  prepare: (side: Side) => Promise<() => Promise<Measured>>,
) {
  const sides = await Promise.all([
    startPayonce(bench),
    startPeer(bench, 'express'),
    startPeer(bench, 'fastify'),
  ]);
  const results = await inTurns(bench.size(5, 1), {
    payonce: await prepare(sides[0]),
    'peer on Express': await prepare(sides[1]),
    'peer on Fastify': await prepare(sides[2]),
    floor: await prepare(await startFloor(bench)),
  });
  for (const side of sides) await checkBooks(side);
  show(bench, ...Object.values(results));

  return (
    title: string,
    measure: 'perSecond' | 'medianMs' | 'p99Ms',
    toExpress: Target,
    toFastify = toExpress,
  ) => {
    const report = (peer: keyof typeof results, target: Target) => {
      const ratio = results.payonce[measure] / results[peer][measure];
      bench.figure(`${title}, to the ${peer}`, ratio, 'times', target);
    };
    report('peer on Express', toExpress);
    report('peer on Fastify', toFastify);
    const floorRatio = results.floor[measure] / results['peer on Fastify'][measure];
    bench.figure(`${title} of the floor, to the peer on Fastify`, floorRatio, 'times');
  };
}
