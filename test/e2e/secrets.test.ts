import { expect, it } from 'vitest';
import { DAY_MS } from '#core';
import { startSystem, WEBHOOK_SECRET } from '../support/system.js';

it('keeps keys, tokens, client secrets and card numbers out of the logs and the database', async () => {
  const system = await startSystem({ role: 'api', webhooks: true });
  const { api, stripe } = system;
  const cardNumber = '4242424242424242';
  const { token } = (
    await api.post('/checkout-tokens', { reference: 'r', amount: 900, currency: 'usd' })
  ).body;
  const inBrowser = (await api.as(token).post('/payments', {})).body;
  stripe.intents.confirm({ id: inBrowser.provider_id, paymentMethod: 'pm_card_chargeDeclined' });
  const challenge = {
    payment_method: 'pm_card_authenticationRequired',
    return_url: 'https://shop.example/',
  };
  const challenged = (await api.pay(challenge)).body;
  await api.payment(challenged.id);
  await api.pay({ payment_method: 'pm_card_chargeDeclined' });
  await api.pay({ payment_method: cardNumber });
  await api.pay({ payment_method: inBrowser.client_secret });
  await api.get(`/payments/${api.secret}?client_secret=${inBrowser.client_secret}`);
  stripe.faults.add({ call: 'create', kind: 'unauthorized' });
  await api.pay();
  await stripe.webhooks.idle();
  await system.reconcile();
  await system.reconcile(2 * DAY_MS);

  const tables = await system.sql(
    'SELECT table_name name FROM information_schema.tables WHERE table_schema = DATABASE()',
  );
  const stored = await Promise.all(tables.map(({ name }) => system.sql(`SELECT * FROM ${name}`)));
  const shown = await Promise.all(
    ['/events?limit=100', '/payments'].map(async (path) => (await api.get(path)).text),
  );
  const everything = JSON.stringify([stored, system.logs, shown]);

  expect(JSON.stringify(challenged.next_action)).toContain(challenged.client_secret);
  expect(everything).toContain(challenged.provider_id);
  expect(everything).toContain('HTTP 401');
  for (const secret of [
    api.secret!,
    token,
    stripe.secretKey,
    WEBHOOK_SECRET,
    cardNumber,
    '_secret_',
  ]) {
    expect(everything).not.toContain(secret);
  }
});
