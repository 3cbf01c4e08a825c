import { groupBy } from '#core';
import { byId, type CaseFile, idsOf, isFailure } from './case-file.js';
import type { Setup, ProviderBooks } from './facts.js';
import { isOnlyInSpans } from './lost-spans.js';

type SetupIntent = ProviderBooks['setups'][number];

/** A setup makes at most one customer and saves at most one method, and says truly whether it did. */
export function checkSetups(file: CaseFile): void {
  const { exchanges, stored, theirs, restores } = file.facts;
  const saved = theirs.setups.filter(({ status }) => status === 'succeeded');
  for (const [id, made] of groupBy(theirs.customers, (one) => one.metadata.payonce_setup)) {
    if (made.length > 1) file.report('other_duplicates', id, `made the customers ${idsOf(made)}`);
  }
  // By the client's own key, so it does not matter how the service came to save twice.
  for (const [key, made] of groupBy(saved, (one) => one.metadata.key)) {
    if (made.length > 1) file.report('other_duplicates', key, `saved by ${idsOf(made)}`);
  }

  const intents = byId(theirs.setups);
  const savedBySetup = groupBy(saved, (one) => one.metadata.payonce_setup);
  const check = (setup: Setup, witness: string): void => {
    const intent = savedBySetup.get(setup.id)?.[0] ?? intents.get(setup.provider_id);
    checkSetup(file, setup, intent, witness);
  };
  for (const setup of stored.setups) {
    const { id, status } = setup;
    check(setup, 'stored');
    if (stored.queued.has(id) || (status !== 'succeeded' && !isFailure(status)))
      file.report('unresolved', id, `still open, as ${status}`);
  }
  for (const { answers } of exchanges.filter(({ kind }) => kind === 'setup')) {
    for (const shown of answers.flatMap((answer) => answer.shown ?? [])) {
      check(shown, 'shown');
      // A lost setup with no event at Stripe comes back only when something asks for it.
      if (!file.setups.has(shown.id) && !isOnlyInSpans(answers, restores))
        file.report('lost_payments', shown.id, 'shown to a client, but not stored');
    }
  }
}

function checkSetup(
  file: CaseFile,
  { id, status, customer, payment_method }: Setup,
  intent: SetupIntent | undefined,
  witness: string,
): void {
  if (isFailure(status) && intent && intent.status !== 'canceled') {
    file.report(
      'false_failures',
      id,
      `${witness} as ${status}, but ${intent.id} is ${intent.status}`,
    );
  }
  if (status !== 'succeeded') return;
  if (intent?.status !== 'succeeded')
    return file.report('lost_payments', id, `${witness} as succeeded, but Stripe saved nothing`);
  file.expectEqual(id, `the customer ${witness}`, customer, intent.customer);
  file.expectEqual(id, `the method ${witness}`, payment_method, intent.payment_method);
}
