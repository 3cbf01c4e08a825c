import { randomBytes } from 'node:crypto';
import { expect, it, onTestFinished } from 'vitest';
import { DAY, startBooks } from '../books/books.js';
import { useOwnServer } from '../support/own-database.js';
import { startSystem } from '../support/system.js';

const server = useOwnServer(() => ['--max-allowed-packet=1M']);

// No character grows more: six bytes in JSON, and seven in SQL.
const widest = (length: number) => '\u0001'.repeat(length);
const LARGEST_ORDER = {
  description: widest(1000),
  return_url: `https://shop.example/${widest(1978)}x`,
  shipping: {
    name: widest(200),
    carrier: widest(200),
    phone: widest(40),
    tracking_number: widest(200),
    address: { line1: widest(200), line2: widest(200), city: widest(200), state: widest(200) },
  },
  metadata: Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [`${n}`.padEnd(40, widest(1)), widest(500)]),
  ),
};

const start = async () =>
  startSystem({ role: 'api', env: { DATABASE_URL: await server.database() } });

async function lowerLimitTo(bytes: number) {
  await server.asRoot(`SET GLOBAL max_allowed_packet = ${bytes}`);
  onTestFinished(async () => void (await server.asRoot('SET GLOBAL max_allowed_packet = 1048576')));
}

it('takes a burst of the largest payments at the smallest limit', async () => {
  const system = await start();
  const replies = await Promise.all(
    Array.from({ length: 30 }, () => system.api.pay(LARGEST_ORDER)),
  );
  expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([201]));
});

it('fits each commit of the largest payment in half of that limit', async () => {
  const system = await start();
  const replica = await system.replica('api', { DATABASE_POOL_SIZE: '2' });
  await lowerLimitTo(512 * 1024);
  // A connection keeps the limit that it was opened under, and a refusal replaces them all.
  system.service = replica;
  await system.sql("SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1290").catch(() => undefined);
  expect(await system.sql('SELECT @@max_allowed_packet n')).toEqual([{ n: 512 * 1024 }]);
  const api = system.api.at(replica.url);
  const pay = async (fields: object) => (await api.pay({ ...LARGEST_ORDER, ...fields })).body;

  const held = await pay({ capture_method: 'manual', reference: widest(200) });
  expect((await api.post(`/payments/${held.id}/capture`)).body.status).toBe('succeeded');
  expect((await api.post(`/payments/${held.id}/refunds`)).body.status).toBe('succeeded');
  expect((await pay({ payment_method: 'pm_card_chargeDeclined' })).code).toBe('payment_failed');
  // The largest commit: an event, the payment's answer and the cancel's each hold the whole order.
  const waiting = await pay({ payment_method: 'pm_card_threeDSecure2Required' });
  expect((await api.post(`/payments/${waiting.id}/cancel`)).body.status).toBe('canceled');
});

it('is not ready, and refuses to start, below the limit', async () => {
  const system = await start();
  await lowerLimitTo(100 * 1024);

  const refusal = 'max_allowed_packet is 102400, and must be at least 1048576';
  await expect(system.replica('api')).rejects.toThrow(refusal);
  expect((await system.api.get('/health/ready')).body.detail).toContain(refusal);
});

/** Rows that each make an exception and name a payout, and that do not compress. */
function fileOf(rows: number) {
  const noise = () => randomBytes(120).toString('hex');
  const lines = Array.from(
    { length: rows },
    () =>
      `txn_${noise()},${DAY} 12:00:00,unheard_of,usd,1.00,0.00,1.00,ch_${noise()},${noise()},po_${noise()}`,
  );
  const header =
    'balance_transaction_id,created_utc,reporting_category,currency,gross,fee,net,source_id,description,automatic_payout_id';
  return [header, ...lines, ''].join('\n');
}

it('reconciles a file whose rows, exceptions and payouts each outgrow a packet', async () => {
  const books = await startBooks({ DATABASE_URL: await server.database() });
  const run = await books.upload(fileOf(4_000));

  expect(run.status).toBe('differences');
  expect(await books.system.sql('SELECT COUNT(*) n FROM exceptions')).toEqual([{ n: 4_000 }]);
  expect(run.payouts).toHaveLength(1_000);
  expect(run.notes).toContain('Further payouts, which are in the totals but not listed: 3000.');
});
