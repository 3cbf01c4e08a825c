import { appendFileSync, cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startSimulator } from '#sandbox/stripe-simulator';
import { describe, expect, it, onTestFinished } from 'vitest';
import { setUp, startEndpoint } from './harness.js';

function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'payonce-simulator-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

describe('a data directory', () => {
  it('holds all that was answered, even when the last write was cut short', async () => {
    const [dataDir, copy] = [temporaryDirectory(), temporaryDirectory()];
    const before = await setUp({ dataDir });
    before.simulator.clock.advance({ days: 100 });
    before.simulator.account('eu').charges.create({ amount: 500, description: 'é' });
    const held = await before.pay('pm_card_visa', { capture_method: 'manual' }, 'key');
    // The files of a simulator that is still running are what a kill would leave.
    cpSync(dataDir, copy, { recursive: true });
    appendFileSync(join(copy, 'journal.jsonl'), '[["default/charge","ch_');

    const after = await setUp({ dataDir: copy });
    expect(await after.pay('pm_card_visa', { capture_method: 'manual' }, 'key')).toEqual(held);
    expect(after.simulator.events.list()).toEqual(before.simulator.events.list());
    expect(after.simulator.account('eu').charges.list()).toHaveLength(1);
    after.simulator.clock.advance({ days: 7 });
    await after.simulator.close();

    const { simulator } = await setUp({ dataDir: copy });
    expect(simulator.intents.list()).toMatchObject([{ id: held.id, status: 'canceled' }]);
  });

  it('keeps the webhooks that are still owed', async () => {
    const dataDir = temporaryDirectory();
    const endpoint = await startEndpoint();
    const webhook = {
      ...endpoint.webhook,
      types: ['charge.succeeded'],
      beforeReply: true,
      retryDelayMs: 60_000,
    };
    const before = await setUp({ dataDir, webhook });
    await before.pay();
    endpoint.statuses.push(500);
    await before.pay();
    await before.simulator.close();

    await (await setUp({ dataDir, webhook })).simulator.webhooks.idle();
    expect(endpoint.events.slice(2)).toEqual([endpoint.events[1]]);
  });

  it('is refused when damaged', async () => {
    const dataDir = temporaryDirectory();
    writeFileSync(join(dataDir, 'journal.jsonl'), '[]\nnot json\n[]\n');
    await expect(startSimulator({ dataDir })).rejects.toThrow(/damaged at byte 3/);
  });
});
