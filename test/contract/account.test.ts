import { expect, test } from 'vitest';
import { chosenAccount } from './account.js';

test.each(['sk_live_secret', 'rk_live_secret', 'pk_test_public', '', undefined])(
  'the check against Stripe refuses the key %s',
  (key) => {
    expect(() => chosenAccount({ MODE: 'stripe', CHECK_STRIPE_KEY: key })).toThrow(
      /must be a test key/,
    );
  },
);

test('npm test keeps to the simulator even when a key is set', () => {
  expect(chosenAccount({ MODE: 'test', CHECK_STRIPE_KEY: 'sk_test_mine' })).toBeUndefined();
});
