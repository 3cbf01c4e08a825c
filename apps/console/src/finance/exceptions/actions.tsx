import type { ReactNode } from 'react';
import type { Schemas } from '#client';
import { post } from '../api/client.js';
import { useAction } from '../api/queries.js';
import { ActionDialog, Field, ForFinance, textOf } from '../ui/forms.js';
import { Card } from '../ui/page.js';
import { Failure, Notice } from '../ui/states.js';
import { Money } from '../ui/values.js';

type Exception = Schemas['Exception'];

export function Reason(): ReactNode {
  return (
    <Field label="Reason" hint="It stays in the trail for good, with your name.">
      {(props) => <textarea {...props} name="reason" rows={3} maxLength={500} required />}
    </Field>
  );
}

/** The advice, and the actions that the exception allows as it stands. */
export function NextStep({ exception }: { exception: Exception }): ReactNode {
  const { id, actions, at_stake: amount, currency, kind } = exception;
  const check = useAction(() => post<Exception>(`exceptions/${id}/check`));
  const act = (action: string) => (form: FormData) =>
    post(`exceptions/${id}/${action}`, {
      reason: textOf(form, 'reason'),
      to: textOf(form, 'to') || undefined,
    });
  if (actions.length === 0) return null;
  return (
    <Card title="Next step" padded>
      <p>{exception.next_step}</p>
      <ForFinance>
        <div className="row">
          <button disabled={check.isPending} onClick={() => check.mutate()}>
            {check.isPending ? 'Checking…' : 'Check again'}
          </button>
          {actions.includes('link') && (
            <ActionDialog label="Link" title="Link the two sides" confirm="Link" act={act('link')}>
              <Field
                label={
                  kind === 'missing_here'
                    ? 'Id of our payment, refund or dispute'
                    : "Id of Stripe's balance transaction"
                }
              >
                {(props) => <input {...props} name="to" required autoComplete="off" />}
              </Field>
              <Reason />
            </ActionDialog>
          )}
          {actions.includes('release') && (
            <ActionDialog
              label="Release"
              title="Release this refund as never sent"
              confirm="Release"
              act={act('release')}
            >
              <Notice tone="warn" title="Only on Stripe's word">
                If it lands after all and is sent again, the customer gets{' '}
                <Money {...{ amount, currency }} /> twice.
              </Notice>
              <Reason />
            </ActionDialog>
          )}
          {actions.includes('accept') && (
            <ActionDialog
              primary
              label="Accept"
              title="Accept this difference"
              confirm="Accept"
              act={act('accept')}
            >
              <p>
                It leaves the queue, with <Money {...{ amount, currency }} /> at stake. No money
                moves.
              </p>
              <Reason />
            </ActionDialog>
          )}
        </div>
      </ForFinance>
      <Failure title="It could not be checked" error={check.error} />
      {check.isSuccess && (
        <Notice tone="neutral" title="Checked with Stripe: it still stands" role="status" />
      )}
    </Card>
  );
}
