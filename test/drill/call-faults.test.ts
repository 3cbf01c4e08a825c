import { expect, onTestFinished, test } from 'vitest';
import { startSimulator } from '#sandbox/stripe-simulator';
import { Dice } from '../../libs/sandbox/src/drill/dice.js';
import { CallFaults } from '../../libs/sandbox/src/drill/faults/call-faults.js';

test('a pause lifts the random faults each time, and leaves one that an order planted', async () => {
  const simulator = await startSimulator();
  onTestFinished(() => simulator.close());
  const faults = new CallFaults('stripe', simulator.faults, {
    payment: ['confirm'],
    rare: ['cancel'],
  });
  const random = () => simulator.faults.list().filter(({ probability }) => probability);
  const dice = new Dice(1);
  faults.start(dice);
  const planted = faults.add({ kind: 'forbidden', call: 'refund', count: 'always' });
  const kinds = random().map(({ kind }) => kind);
  expect(kinds).toContain('delay_reply');

  for (let pause = 1; pause <= 2; pause++) {
    await faults.pauseDuring(async () => {
      expect(random()).toEqual([]);
      expect(simulator.faults.list()).toContainEqual(planted);
    }, dice);
    expect(random().map(({ kind }) => kind)).toEqual(kinds);
  }
});
